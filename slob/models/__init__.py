"""Parameters and noise in, paths out."""
