"""Plumbing that the whole runner shares, one of each kind."""
