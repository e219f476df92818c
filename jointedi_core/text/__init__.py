"""Folding: from a text as typed to one in which terms can be looked up."""
