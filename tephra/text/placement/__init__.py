"""Putting text in its new place: indentation, blank lines and line endings."""
