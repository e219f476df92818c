"""Model folders, and the scorers that run them."""
