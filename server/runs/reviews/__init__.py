"""Reviews of stored games, made apart from all that a submission or a hosted move needs."""
