"""The games in play."""

ROUTES = ()
