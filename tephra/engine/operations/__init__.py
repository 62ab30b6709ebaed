"""What agents can do. Each operation makes a plan, and hands it to a transaction."""
