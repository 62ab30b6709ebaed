"""Mends imports when code moves, so that every name still refers to the same thing.

`resolver.py` is the interface that each language implements. Nothing here writes a file.
"""
