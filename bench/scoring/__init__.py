"""Scoring the product's answers against labelled data."""
