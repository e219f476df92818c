"""Verdicts kept for repeats."""
