"""Plays many games for `runner bench` and `runner live`: it plans them, runs them, counts their cost and reports."""
