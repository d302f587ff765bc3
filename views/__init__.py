"""Toolkit-free screen models and the action table."""
