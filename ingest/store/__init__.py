"""Schema `raw`: its format, and the rules for adding, relabelling and deleting what it holds."""
