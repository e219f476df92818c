"""The terms to look for, and where they stand in a text."""
