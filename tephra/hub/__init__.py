"""The shared process, which serves every agent and editor. It never knows what a tool does."""

IDLE_SECONDS = 60
