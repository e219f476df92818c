"""Text in, flags out."""
