"""What can be done to a whole entry: its submitter withdraws it, and maintainers hide it or have it lead its row."""
