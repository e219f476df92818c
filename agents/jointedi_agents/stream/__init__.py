"""The Faust agent: posts in, flags out."""
