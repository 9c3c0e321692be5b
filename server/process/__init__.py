"""The processes that serve a board, and their log."""
