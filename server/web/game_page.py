"""A game's page."""

ROUTES = ()
