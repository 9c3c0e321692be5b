"""`runner demo`."""

from contextlib import closing

import click
import httpx
import msgspec
from rich.console import Console

from runner.bench.bench import Bench
from runner.bench.delivery import send
from runner.bench.jobs import play_slots
from runner.bench.player_config import find_player
from runner.board.client import BoardClient, NotDelivered, Receipt, Rejection
from runner.board.hosted import HostedGames
from runner.board.viewer import BOARD, open_viewer, scratch_folder
from runner.data.leaderboard import judge_files, rank
from runner.faults import RunnerFault
from runner.games.opening import open_games
from runner.games.spec import GameSpec
from runner.players.baselines import BASELINES
from runner.session.folder import RunsFolder
from runner.session.recorded_game import GameResult
from runner.settings import Sources, SubmitSettings
from runner.terminal.keep_open import wait_at
from runner.terminal.options import plain_errors
from runner.terminal.tables import leaderboard_tables
from runner.terminal.verdict_lines import figures, refusal_detail
from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_GAMES, RANKED_SEEDS
from shared_scoring.text.formatting import figure, move_name
from shared_scoring.verdict import Accepted

_TRACK = msgspec.structs.replace(MAIN_TRACK, game="practice")
_HOSTED_PLAYER = "naive"  # its games are short


@click.command("demo")
@click.option("--port", type=click.IntRange(0, 65535), default=3001, show_default=True, help="The board's port.")
@click.option("--no-wait", is_flag=True, help="Close the board at the end instead of leaving it open.")
def command(port: int, no_wait: bool) -> None:
    """Start a board, play both baselines on the practice table, submit the games, play hosted ones, and try to cheat.

    It needs no game, key or database, reads none of your settings, and leaves nothing behind.
    """
    with plain_errors(), scratch_folder() as scratch:
        click.echo("Starting a board...")
        with open_viewer(port, data_dir=scratch / BOARD, reuse=False, scratch=scratch) as viewer:
            board, folder = SubmitSettings(httpx.URL(viewer.url), keyed=False), RunsFolder(scratch / "runs")
            games = [played for name in BASELINES for played in _play(name, folder, board)]
            _play_hosted(folder, board)
            verdicts = [verdict for _, verdict in judge_files(folder.transcripts()) if isinstance(verdict, Accepted)]
            Console().print("", *leaderboard_tables(rank(verdicts)))
            _cheat(games[-1], board)
            if not no_wait:
                viewer.open("/")
                wait_at(viewer)


def _play(name: str, folder: RunsFolder, board: SubmitSettings) -> list[GameResult]:
    click.echo(f"\n{name} plays {len(RANKED_SEEDS)} seeds on the practice table, and the board replays each:")
    bench = Bench(entrant=find_player(Sources({}, {}, {}), name), folder=folder, track=_TRACK)
    slots, games = [bench.slot(seed) for seed in RANKED_SEEDS], []
    with open_games(GameSpec(mode="practice"), 1) as tables:
        for played in play_slots(bench, slots, tables.seat, 1):
            if played.ending.fault:
                raise played.ending.fault
            click.echo(f"  {played.slot.seed}: {_submit(board, played.body)}")
            games.append(played)
    return games


def _play_hosted(folder: RunsFolder, board: SubmitSettings) -> None:
    click.echo(f"\n{_HOSTED_PLAYER} plays {RANKED_GAMES} hosted games, which the board deals on secret seeds:")
    dealer, track = HostedGames(board), msgspec.structs.replace(MAIN_TRACK, game="hosted")
    bench = Bench(entrant=find_player(Sources({}, {}, {}), _HOSTED_PLAYER), folder=folder, track=track)
    slots = [bench.slot(dealer.series, repeat) for repeat in range(RANKED_GAMES)]
    for played in play_slots(bench, slots, dealer.seat, 1):
        if played.ending.fault:
            raise played.ending.fault
        assert played.transcript
        click.echo(f"  {figure(played.transcript.run_record.score, 0)}", nl=False)
    try:
        with closing(BoardClient(board)) as client:
            [row] = client.read("", game="hosted").json()["leaderboard"]
    except NotDelivered as error:
        raise RunnerFault(f"the demo's board failed: {error}") from None
    click.echo(f"\n  On the board: {row['standing']}, mean {row['avgScore']:.2f}, at {dealer.address}/?game=hosted")


def _cheat(played: GameResult, board: SubmitSettings) -> None:
    body = msgspec.json.decode(played.body)
    middle = len(body["moves"]) // 2
    for move in body["moves"][middle:]:
        move["state"]["money"] += 100
    click.echo(f"The last game again, tampered with: $100 appears before {move_name(middle)}.")
    click.echo(f"  {_submit(board, msgspec.json.encode(body))}\n")


def _submit(board: SubmitSettings, body: bytes) -> str:
    try:
        reply: Receipt | Rejection = send(board, body)
    except NotDelivered as error:
        raise RunnerFault(f"the demo's board failed: {error}") from None
    return f"refused: {refusal_detail(reply.code, reply.error)}" if isinstance(reply, Rejection) else figures(reply)
