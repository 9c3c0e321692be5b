"""Talking to a board over HTTP."""
