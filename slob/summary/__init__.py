"""Returns in, numbers out."""
