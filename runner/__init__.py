"""Plays games and submits their transcripts."""
