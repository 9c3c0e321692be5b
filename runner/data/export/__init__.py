"""Exports runs as training data."""
