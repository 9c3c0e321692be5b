"""The server's own faults and its waits after one. Each message is one line that names the cause and no secret."""

# How many seconds the server waits before it tries again, and tells its clients to.
AFTER_LOSS = 1  # The database or a worker has gone away.
AFTER_REFUSAL = 5  # The server is full, or PostgreSQL would not start.


class StartupError(Exception):
    """The board cannot start."""


class DatabaseUnavailable(Exception):
    """The database cannot be reached just now. Trying again may work."""


class BadRequest(Exception):
    """A maintainer's command cannot be carried out as it was given."""
