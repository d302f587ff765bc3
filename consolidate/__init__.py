"""Turning the record into few, true memories."""
