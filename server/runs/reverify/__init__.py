"""Judging stored runs again, after the verifier has changed."""
