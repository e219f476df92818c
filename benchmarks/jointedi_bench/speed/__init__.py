"""`jointedi bench`: the stream beside three baselines."""
