"""One module for each subcommand listed in `runner.cli.COMMANDS`."""
