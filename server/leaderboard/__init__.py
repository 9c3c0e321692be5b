"""A board's leaderboards: the sums in SQL, the ranked rows, their cache, and the figures of a model's page."""
