"""`jointedi serve`: a check of posts over HTTP, before they are published."""
