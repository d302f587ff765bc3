"""What to tell the agent."""
