"""What happens at each agent event."""
