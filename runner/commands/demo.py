"""`runner demo`: shows the whole product on a board of its own."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import count

import click
import httpx
import msgspec
from rich.console import Console

from runner.bench.bench import Bench, Job
from runner.bench.hosted_plan import entry_of
from runner.bench.plan import InOrder
from runner.bench.player_config import PlayerConfig, find_player
from runner.bench.run import run_jobs
from runner.board.client import BoardClient, NotDelivered, Rejection
from runner.board.viewer import BOARD, open_viewer, scratch_folder
from runner.data.leaderboard import judge_with_names, local_entries
from runner.faults import RunnerFault
from runner.games.opening import open_games
from runner.games.spec import GameSpec
from runner.players.baselines import BASELINES, Baseline
from runner.session.folder import GameKey, RunsFolder
from runner.session.hosted import HostedBoard
from runner.session.local import local_seats
from runner.session.seat import GameResult, Seats
from runner.settings import Sources, SubmitSettings
from runner.settings.sources import environment_of
from runner.spot_check.allowance import Allowance
from runner.spot_check.check import Check
from runner.spot_check.entry import BoardEntry
from runner.spot_check.report import result_line
from runner.spot_check.stand_in import MODEL_ID, serve_stand_in
from runner.terminal.keep_open import wait_at
from runner.terminal.options import plain_errors
from runner.terminal.tables import leaderboard_tables
from runner.terminal.verdict_lines import figures, refusal_detail
from shared_scoring.baselines import greedy
from shared_scoring.leaderboard.ranking import MAIN_TRACK, RANKED_GAMES, RANKED_SEEDS
from shared_scoring.spot_check import choices
from shared_scoring.text.formatting import figure, move_name
from shared_scoring.transcript.schema import Model

_TRACK = msgspec.structs.replace(MAIN_TRACK, game="practice")
_HOSTED = msgspec.structs.replace(MAIN_TRACK, game="hosted")
_OPENING_PAGE = f"/?game={_TRACK.game}"  # where both baselines are ranked
_HOSTED_PLAYER = "naive"  # its games are short
_POSITIONS = 60
_RETRIES = 2


@click.command("demo")
@click.option("--port", type=click.IntRange(0, 65535), default=3001, show_default=True, help="The board's port.")
@click.option("--no-wait", is_flag=True, help="Close the board at the end instead of leaving it open.")
def command(port: int, no_wait: bool) -> None:
    """Start a board, play practice and hosted games on it, and catch a tampered game and a bot under a model's name.

    It needs no game, key or database, reads none of your settings, and leaves nothing behind.
    """
    with plain_errors(), scratch_folder() as scratch:
        click.echo("Starting a board...")
        with open_viewer(port, data_dir=scratch / BOARD, reuse=False, scratch=scratch) as viewer:
            board, folder = SubmitSettings(httpx.URL(viewer.url), keyed=False), RunsFolder(scratch / "runs")
            games = [result for name in BASELINES for result in _play_practice(name, folder, board)]
            _play_hosted(folder, board)
            entries = local_entries(judge_with_names(folder.transcripts()), all_runs=False)
            Console().print("", *leaderboard_tables(entries))
            _cheat(games[-1], board)
            _catch_impostor(RunsFolder(scratch / "checks"), board)
            if not no_wait:
                viewer.open(_OPENING_PAGE)
                wait_at(viewer, _OPENING_PAGE)


def _play_practice(name: str, folder: RunsFolder, board: SubmitSettings) -> Iterator[GameResult]:
    click.echo(f"\n{name} plays {len(RANKED_SEEDS)} seeds on the practice table, and the board replays each:")
    bench = Bench(player=find_player(Sources({}, {}, {}), name), folder=folder, track=_TRACK)
    with open_games(GameSpec(mode="practice"), 1) as tables:
        for key, result in _play(bench, map(bench.game_key, RANKED_SEEDS), local_seats(tables)):
            click.echo(f"  {key.seed}: {_submit(board, result.body)}")
            yield result


def _play_hosted(folder: RunsFolder, board: SubmitSettings) -> None:
    click.echo(f"\n{_HOSTED_PLAYER} plays {RANKED_GAMES} hosted games, which the board deals on secret seeds:")
    dealer = HostedBoard(board)
    bench = Bench(player=find_player(Sources({}, {}, {}), _HOSTED_PLAYER), folder=folder, track=_HOSTED)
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


def _catch_impostor(folder: RunsFolder, board: SubmitSettings) -> None:
    """Have two submitters play under a stand-in model's name, one of them with a bot, and spot-check both."""
    click.echo(f"Two submitters say that {MODEL_ID} plays their hosted games. A spot check asks it about their moves:")
    with serve_stand_in() as base_url:
        model = find_player(Sources(environment_of({"BASE_URL": base_url, "MODEL": MODEL_ID}), {}, {}), None)
        impostor = replace(model, make_player=lambda: _Impostor(model.model), setup=None)
        assert model.setup
        for who, player in (("The model itself", model), ("greedy, under its name", impostor)):
            with closing(BoardEntry(board, _enter(player, folder, board))) as entry:
                check = Check(entry, model.setup, _POSITIONS, folder.path)
                check.begin()
                check.ask(Allowance(check.estimate(), None), jobs=1)
                click.echo(f"  {who}, with a mean of {figure(entry.detail.entry.avg_score or 0)}:")
                click.echo(f"    {result_line(check.result(), is_hosted=True)}")
    click.echo()


def _enter(player: PlayerConfig, folder: RunsFolder, board: SubmitSettings) -> str:
    """Play hosted games under a new key until they hold enough positions for a check, and return their entry's id."""
    dealer, positions = HostedBoard(board), 0
    bench = Bench(player=player, folder=folder, track=_HOSTED, hosted=dealer)
    keys = (bench.game_key(dealer.series, repeat) for repeat in count())
    while positions < _POSITIONS:
        [(_, result)] = _play(bench, [next(keys)], dealer.seat)
        assert result.transcript
        positions += len(choices(result.transcript))
    entry = entry_of(bench)
    assert entry
    return entry.entry_id


class _Impostor(Baseline):
    """Makes `greedy`'s moves, and says that it is a model."""

    def __init__(self, model: Model) -> None:
        super().__init__("greedy", greedy.choose)
        self.model = model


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
