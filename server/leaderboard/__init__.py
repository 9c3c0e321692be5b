"""The ranking's rows, and their cache."""
