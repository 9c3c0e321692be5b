"""Snapshots in PostgreSQL. Each keeps the members of its zip, ready to be sent."""
