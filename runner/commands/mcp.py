"""`runner mcp`."""

import asyncio
from pathlib import Path

import click

from runner.client.game_client import GameClient
from runner.client.mcp import serve
from runner.games.spec import GameMode
from runner.privacy import scrubber
from runner.settings import runs_dir as configured_runs_dir
from runner.terminal.options import game_option, game_port_option, plain_errors, runs_dir_option
from runner.terminal.settings import load_and_warn


@click.command("mcp")
@game_option
@game_port_option
@runs_dir_option
@click.option("--name", default="mcp-client", show_default=True, help="The player's name in transcripts.")
def command(game: GameMode | None, game_port: int | None, runs_dir: Path | None, name: str) -> None:
    """Serve the game to an MCP client over stdio. Games are journalled in the runs folder.

    They are never sent unasked, but with --game hosted the board deals them, and each is public and counts.
    """
    with plain_errors():
        sources = load_and_warn()
        client = GameClient(game, port=game_port, name=name, runs_dir=runs_dir or configured_runs_dir(sources))
        asyncio.run(serve(client, scrubber(sources).text))
