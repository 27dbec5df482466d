"""The project, and the one review loop."""
