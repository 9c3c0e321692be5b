"""From Evalatro's SQLite store to transcripts."""
