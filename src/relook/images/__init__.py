"""Decoding, thumbnails, encoders and the feature cache."""
