"""The `server` command. Each subcommand imports what it needs, so that `--help` stays quick."""

import click

from server.commands import moderate
from server.commands.backup import backup, restore
from server.commands.listing import list_command
from server.commands.quarantine import quarantine
from server.commands.release import release
from server.commands.reverify import reverify
from server.commands.serve import serve
from shared_scoring.version import VERSION


@click.group()
@click.version_option(VERSION)
def main() -> None:
    """Run and maintain an Anteproof board."""


for command in (serve, backup, restore, release, list_command, quarantine, reverify, *moderate.COMMANDS):
    main.add_command(command)
