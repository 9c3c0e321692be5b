"""A private PostgreSQL, for a board that was given no `DATABASE_URL`."""
