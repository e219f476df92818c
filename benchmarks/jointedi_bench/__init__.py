"""Drills and benchmarks that run the product as its users do."""
