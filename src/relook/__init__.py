"""Find and fix wrong image tags as fast as you can look."""
