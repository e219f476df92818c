"""Brokers to run on one machine."""
