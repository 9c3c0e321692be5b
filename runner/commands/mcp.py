"""`runner mcp`."""

import asyncio
from pathlib import Path

import click

from runner.client.game_client import GameClient
from runner.client.mcp import game_server, serve
from runner.client.mcp_http import DEFAULT_PORT, address_of, listen, serve_http
from runner.games.spec import GameMode
from runner.privacy import scrubber
from runner.settings import runs_dir as configured_runs_dir
from runner.settings.general import mcp_token
from runner.terminal.options import game_option, game_port_option, load_and_warn, plain_errors, runs_dir_option


@click.command("mcp")
@game_option
@game_port_option
@runs_dir_option
@click.option("--name", default="mcp-client", show_default=True, help="The player's name in transcripts.")
@click.option("--http", is_flag=True, help="Serve Streamable HTTP on loopback. MCP_TOKEN sets a bearer token.")
@click.option(
    "--port", type=click.IntRange(0, 65_535), help=f"For --http; {DEFAULT_PORT} by default. 0 picks a free one."
)
def command(
    game: GameMode | None, game_port: int | None, runs_dir: Path | None, name: str, http: bool, port: int | None
) -> None:
    """Serve the game to an MCP client, over stdio or HTTP. Games are journalled in the runs folder.

    They are never sent unasked, but with --game hosted the board deals them, and each is public and counts.

    Each tool answers with the state and the rest of the turn as JSON, and at the end adds `outcome`, `final_score` and
    the name of the `transcript`. A bad move is a tool error with `code`, `explanation` and `legal_actions`.
    """
    if port is not None and not http:
        raise click.UsageError("--port applies only with --http. The game's own port is --game-port.")
    with plain_errors():
        sources = load_and_warn()
        client = GameClient(game, port=game_port, name=name, runs_dir=runs_dir or configured_runs_dir(sources))
        scrub = scrubber(sources).text
        if not http:
            asyncio.run(serve(client, scrub))
            return
        token = mcp_token(sources)
        with listen(DEFAULT_PORT if port is None else port) as listener, game_server(client, scrub) as server:
            access = (
                "Requests need the bearer token in MCP_TOKEN." if token else "No MCP_TOKEN is set, so none is needed."
            )
            click.echo(f"MCP server at {address_of(listener)} (Ctrl-C stops it). {access}")
            serve_http(server, listener, token)
