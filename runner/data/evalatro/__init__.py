"""Imports Evalatro's SQLite store as transcripts."""
