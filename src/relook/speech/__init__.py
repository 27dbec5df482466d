"""Spoken tags."""
