"""The only I/O of this package: the code hash, the list of releases, atomic writes and stopping processes."""
