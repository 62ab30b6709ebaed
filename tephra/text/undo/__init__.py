"""Selective undo: takes one step out of a text's past, and keeps every later one."""
