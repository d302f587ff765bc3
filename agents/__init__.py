"""Each agent's dialect: payload to event, reply to JSON, config entries."""
