"""A client's built-in tools, which write to the disk without Tephra. Hooks tell us of them."""
