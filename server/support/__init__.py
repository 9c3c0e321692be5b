"""Plumbing that knows nothing of boards: one of each."""
