"""Playing one game: what a player is shown, and what becomes of its answers. The code hash covers this package."""
