"""Finds definitions by name, using tree-sitter. A grammar is loaded when first needed."""
