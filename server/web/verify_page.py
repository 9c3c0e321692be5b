"""A verdict on a transcript, which is not stored."""

ROUTES = ()
