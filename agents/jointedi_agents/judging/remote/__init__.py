"""A worker, as its callers see it."""
