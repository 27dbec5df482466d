"""Simulated reviewers, the three-variant experiment and its statistics."""
