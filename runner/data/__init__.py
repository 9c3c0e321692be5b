"""A user's games on disk: the runs folder, journals, transcripts and their local ranking."""
