"""Finding words that are rising against the past, and whose uses read as coded."""
