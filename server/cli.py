"""The `server` command. Each subcommand imports what it needs, so that `--help` stays quick."""

import click

from server.commands import moderate, spot_checks
from server.commands.backup import backup, restore
from server.commands.common import safe
from server.commands.listing import list_command
from server.commands.quarantine import quarantine
from server.commands.release import release
from server.commands.reverify import reverify
from server.commands.serve import serve
from server.commands.snapshot import snapshot
from server.errors import BadRequest, DatabaseUnavailable, StartupError
from shared_scoring.system.releases import ReleaseError
from shared_scoring.version import VERSION


class _ReportingGroup(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        """A fault that we foresaw is one line, not a traceback."""
        try:
            return super().invoke(ctx)
        except (StartupError, DatabaseUnavailable, BadRequest, ReleaseError) as error:
            raise click.ClickException(safe(str(error))) from None


@click.group(cls=_ReportingGroup)
@click.version_option(VERSION)
def main() -> None:
    """Run and maintain an Anteproof board."""


_ACTS = *moderate.COMMANDS, *spot_checks.COMMANDS
for command in (serve, backup, restore, release, list_command, quarantine, reverify, snapshot, *_ACTS):
    main.add_command(command)
