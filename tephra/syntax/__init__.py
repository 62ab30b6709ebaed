"""Definitions by name, from tree-sitter. Nothing of it is loaded until a file needs parsing."""
