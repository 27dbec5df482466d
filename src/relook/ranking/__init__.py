"""Rankers, suggestions, the automatic tagger and errors left."""
