"""Encoders turn images into vectors. `table` finds one by name."""
