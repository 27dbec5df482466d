"""Tag formats, each with read and write."""
