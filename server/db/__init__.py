"""PostgreSQL. Every query is in this package, one subject a file; each takes a `Database`."""
