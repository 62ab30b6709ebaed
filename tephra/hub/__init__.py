"""The shared process, which serves every agent and editor. It never knows what a tool does."""

IDLE_SECONDS = 60
# While it holds edits that nobody has kept: a working day, for the human to come back in.
UNKEPT_SECONDS = 8 * 3600
