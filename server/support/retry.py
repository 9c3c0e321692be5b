"""How many seconds the server waits before it tries again, and tells its clients to."""

AFTER_LOSS = 1  # The database or a worker has gone away.
AFTER_REFUSAL = 5  # The server is full, or PostgreSQL would not start.
