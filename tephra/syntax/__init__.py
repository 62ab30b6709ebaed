"""Definitions by name, from tree-sitter. A grammar is loaded when a file first needs it."""
