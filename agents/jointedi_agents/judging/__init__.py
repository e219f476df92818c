"""The pipeline of a running service: its cache, its worker, and the lexicon and model that it follows."""
