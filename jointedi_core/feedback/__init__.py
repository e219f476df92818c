"""Moderators' verdicts: the record, its store and its files."""
