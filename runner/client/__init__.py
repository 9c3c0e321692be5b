"""Playing from a user's own code: through `GameClient`, or as a function that `runner bench` calls."""
