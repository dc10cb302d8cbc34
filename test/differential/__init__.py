"""Submits random jobs without and with the flag. docs/differential.md gives the method."""
