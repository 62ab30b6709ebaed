"""The shared process, which serves every agent and editor. It never knows what a tool does."""

IDLE_SECONDS = 60
# An idle hub that holds pending edits stays for a working day, so the human can still review them.
UNKEPT_SECONDS = 8 * 3600
