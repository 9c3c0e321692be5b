"""A game's document: its schema, codec, limits and compression, the facts that it states, and its run hash."""
