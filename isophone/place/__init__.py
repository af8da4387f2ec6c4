"""Placing recordings of any language among the reference languages."""
