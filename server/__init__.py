"""The board: judges, stores and ranks transcripts."""
