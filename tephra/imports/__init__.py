"""What a name refers to, and the edits that keep it so when code moves.

`resolver.py` is the interface that each language implements. Nothing here writes a file.
"""
