"""Moved to records.py."""

from server.runs.records import Submitter

__all__ = ["Submitter"]
