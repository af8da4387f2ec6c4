"""The forward pass of each kind of encoder."""
