"""Metrics, probes, the canary and the doctor."""
