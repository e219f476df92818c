"""The default model: a small encoder for each language, pooled over the marked term."""
