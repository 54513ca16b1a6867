"""Files in, prices and sessions out."""
