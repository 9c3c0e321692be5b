"""The leaderboard page."""

ROUTES = ()
