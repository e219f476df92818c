"""Finding terms that the lexicon lacks, in posts that have no past to be compared with."""
