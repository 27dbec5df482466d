"""The SQLite log of decisions."""
