"""Two models, seed by seed."""

ROUTES = ()
