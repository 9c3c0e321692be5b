"""Checking a board's snapshot without trusting it."""
