"""The games in play: events in, streams out. Nothing here reaches the ranking."""
