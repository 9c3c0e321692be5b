"""Defines the `runner` command. A subcommand's module is imported only when it runs, which keeps `--help` quick."""

import importlib
import io
import sys

import click

from runner.extras import MissingLibrary, optional_imports
from shared_scoring.version import VERSION

# Each is the function `command` in the module of that name in `runner.commands`.
COMMANDS = {
    "demo": "See it all work, with no game, key or database.",
    "setup": "Install, check or remove what the real game needs.",
    "live": "Play one game and watch it.",
    "bench": "Play the seed matrix, or hosted games.",
    "resign": "List or resign the hosted games that are open.",
    "withdraw": "Withdraw your games from an entry on a board, to begin afresh.",
    "leaderboard": "Rank the local runs.",
    "compare": "Say whether two local entries differ by more than luck.",
    "mcp": "Serve the game to an MCP client, over stdio or HTTP.",
    "export": "Write runs as training data.",
    "import": "Turn Evalatro's bench.db into local transcripts.",
    "codehash": "Print this build's code hash.",
    "submit": "Send transcripts to a board.",
    "table": "Serve the practice table to balatrobot clients on this machine.",
    "review": "Say where games were lost: each play beside the best one.",
    "verify": "Give the board's verdict on transcripts, offline.",
    "spot-check": "Test whether a model really made an entry's moves.",
    "audit": "Check a board's snapshot: every run and every figure.",
}


class _LazyGroup(click.Group):
    """A command group that lists its commands from `COMMANDS`, and imports only the one that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = cmd_name.replace("-", "_")
        try:
            with optional_imports(f"`runner {cmd_name}`"):
                command: click.Command = importlib.import_module(f"runner.commands.{module}").command
        except MissingLibrary as error:
            raise click.ClickException(str(error)) from None
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="anteproof")
def main() -> None:
    """Have a model play Balatro, and send its games to an Anteproof board."""
    # File names and a board's messages may hold characters that the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
