"""What an agent or an editor starts: a small process that passes its messages to the hub."""
