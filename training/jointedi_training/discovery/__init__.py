"""Finding terms that the lexicon lacks."""
