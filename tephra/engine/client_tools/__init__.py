"""Handles a client's built-in tools, which write to the disk without Tephra.

The client's hooks report each use of such a tool.
"""
