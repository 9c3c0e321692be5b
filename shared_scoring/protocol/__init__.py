"""What the runner and the server send each other: replies, the bodies of hosted games, and live events."""
