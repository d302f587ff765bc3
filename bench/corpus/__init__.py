"""Seeded text and stores that resemble a real project's."""
