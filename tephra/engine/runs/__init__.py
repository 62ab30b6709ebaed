"""A run as the human judges it: its net change, and keeping or taking back any part of that."""
