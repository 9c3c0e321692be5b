"""What spans several commands of a study: when to stop, and what has been spent."""
