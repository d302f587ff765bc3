"""Redaction, escaping, words and comparing two facts."""
