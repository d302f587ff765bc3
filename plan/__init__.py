"""The plan, its drift, directives and the handoff."""
