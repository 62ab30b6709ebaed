"""What an agent or an editor starts: a small process that passes its messages to the hub.

One starts with every agent and editor, so these modules keep to the light part of the standard
library. That leaves out even `typing` and `pathlib`.
"""
