"""Launching the real game, and leaving the user's machine as it was found."""
