"""The server's own faults. Each message is one line that names the cause and holds no secret."""


class StartupError(Exception):
    """The board cannot start."""


class DatabaseAway(Exception):
    """The database cannot be reached just now. Trying again may work."""


class BadRequest(Exception):
    """A maintainer's command cannot be carried out as it was given."""
