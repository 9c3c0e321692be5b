"""Installing, checking and removing what the real game needs. The game itself is never installed or changed."""
