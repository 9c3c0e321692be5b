"""Whatever chooses moves. The code hash covers this package."""
