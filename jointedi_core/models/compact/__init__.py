"""The default model: a small encoder pooled over the marked term."""
