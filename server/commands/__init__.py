"""The `server` command's subcommands. Nothing else prints."""
