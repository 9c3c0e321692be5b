"""A model's page."""

ROUTES = ()
