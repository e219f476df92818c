"""Decisions about posts, on their way to a receiver."""
