"""What the board is."""

ROUTES = ()
