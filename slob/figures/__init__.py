"""Results in, figures and the report out."""
