"""Plain types and errors."""
