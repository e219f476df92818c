"""Training and exporting the compact model."""
