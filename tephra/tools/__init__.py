"""The agents' tools: their arguments, and the wording of every reply. Knows no transport."""
