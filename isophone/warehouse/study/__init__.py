"""What a build is about: its settings, its clips and the atlas beside them."""
