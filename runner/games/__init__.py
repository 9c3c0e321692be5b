"""The games that a player can be seated at: the real one, attached or spawned, and the practice table."""
