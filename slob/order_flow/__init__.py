"""What a book that was fitted to the order flow says, and the regressions that it must beat."""
