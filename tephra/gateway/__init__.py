"""`tephra mcp --http`: Streamable HTTP in front of the relay. It never knows what a tool does."""
