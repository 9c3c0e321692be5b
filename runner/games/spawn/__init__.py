"""Launches the real game, and leaves the user's machine as it was found."""
