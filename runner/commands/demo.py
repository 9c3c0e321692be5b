"""`runner demo`: shows the whole product on a board of its own."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

import click
import httpx
import msgspec
from rich.console import Console

from runner.bench.bench import Bench, Job
from runner.bench.plan import InOrder
from runner.bench.player_config import find_player
from runner.bench.run import run_jobs
from runner.board.client import BoardClient, NotDelivered, Rejection
from runner.board.viewer import BOARD, open_viewer, scratch_folder
from runner.data.leaderboard import judge_files, rank
from runner.faults import RunnerFault
from runner.games.opening import open_games
from runner.games.spec import GameSpec
from runner.players.baselines import BASELINES
from runner.session.folder import GameKey, RunsFolder
from runner.session.hosted import HostedBoard
from runner.session.local import local_seats
from runner.session.seat import GameResult, Seats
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
_RETRIES = 2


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
            games = [result for name in BASELINES for result in _play_practice(name, folder, board)]
            _play_hosted(folder, board)
            verdicts = [verdict for _, verdict in judge_files(folder.transcripts()) if isinstance(verdict, Accepted)]
            Console().print("", *leaderboard_tables(rank(verdicts)))
            _cheat(games[-1], board)
            if not no_wait:
                viewer.open("/")
                wait_at(viewer)


def _play_practice(name: str, folder: RunsFolder, board: SubmitSettings) -> Iterator[GameResult]:
    click.echo(f"\n{name} plays {len(RANKED_SEEDS)} seeds on the practice table, and the board replays each:")
    bench = Bench(player=find_player(Sources({}, {}, {}), name), folder=folder, track=_TRACK)
    with open_games(GameSpec(mode="practice"), 1) as tables:
        for key, result in _play(bench, map(bench.game_key, RANKED_SEEDS), local_seats(tables)):
            click.echo(f"  {key.seed}: {_submit(board, result.body)}")
            yield result


def _play_hosted(folder: RunsFolder, board: SubmitSettings) -> None:
    click.echo(f"\n{_HOSTED_PLAYER} plays {RANKED_GAMES} hosted games, which the board deals on secret seeds:")
    dealer, track = HostedBoard(board), msgspec.structs.replace(MAIN_TRACK, game="hosted")
    bench = Bench(player=find_player(Sources({}, {}, {}), _HOSTED_PLAYER), folder=folder, track=track)
    for _, result in _play(bench, (bench.game_key(dealer.series, n) for n in range(RANKED_GAMES)), dealer.seat):
        assert result.transcript
        click.echo(f"  {figure(result.transcript.run_record.score, 0)}", nl=False)
    with _client(board) as client:
        [row] = client.read("", game="hosted").json()["leaderboard"]
    click.echo(f"\n  On the board: {row['standing']}, mean {row['avgScore']:.2f}, at {dealer.address}/?game=hosted")


def _play(bench: Bench, keys: Iterable[GameKey], seats: Seats) -> Iterator[tuple[GameKey, GameResult]]:
    """Play games one after another, and raise the first fault."""
    for job, result in run_jobs(InOrder(Job(bench, key) for key in keys), seats):
        if result.ending.fault:
            raise result.ending.fault
        yield job.key, result


def _cheat(result: GameResult, board: SubmitSettings) -> None:
    body = msgspec.json.decode(result.body)
    middle = len(body["moves"]) // 2
    for move in body["moves"][middle:]:
        move["state"]["money"] += 100
    click.echo(f"The last game again, tampered with: $100 appears before {move_name(middle)}.")
    click.echo(f"  {_submit(board, msgspec.json.encode(body))}\n")


def _submit(board: SubmitSettings, body: bytes) -> str:
    with _client(board) as client:
        reply = client.submit(body)
    return f"refused: {refusal_detail(reply.code, reply.error)}" if isinstance(reply, Rejection) else figures(reply)


@contextmanager
def _client(board: SubmitSettings) -> Iterator[BoardClient]:
    try:
        with closing(BoardClient(board, retries=_RETRIES)) as client:
            yield client
    except NotDelivered as error:
        raise RunnerFault(f"the demo's board failed: {error}") from None
