"""What maintainers do from the `server` command. The `*_cli` modules import the rest only when a command runs."""
