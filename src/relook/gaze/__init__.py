"""Tracker files and live sources, fixations and relevance."""
