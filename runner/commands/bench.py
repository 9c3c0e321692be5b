"""`runner bench`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import click
from rich.console import Console

from runner.bench.delivery import left_open, report
from runner.bench.jobs import Seats, play_fixtures
from runner.bench.opening import open_benches
from runner.bench.plan import Job, PlayerPlan, in_turns, lineups_of
from runner.bench.projection import CostProjection
from runner.data.leaderboard import judge_files, rank
from runner.session.folder import GameKey
from runner.terminal.keep_open import linger
from runner.terminal.options import RESUMABLE, PlayOptions, plain_errors, play_options
from runner.terminal.progress import BenchProgress
from runner.terminal.tables import games_summary, games_table, leaderboard_tables, track_title
from shared_scoring.leaderboard.ranking import RANKED_GAMES
from shared_scoring.referee.record import GameRecord
from shared_scoring.text.formatting import counted
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import Move
from shared_scoring.verdict import Accepted


@click.command("bench")
@click.argument("players", metavar="[PLAYER]...", nargs=-1)
@play_options
@click.option("--watch", is_flag=True, help="Open the local viewer.")
@click.option("--jobs", type=click.IntRange(1, 64), default=1, show_default=True, help="Games at once.")
@click.option("--games", type=click.IntRange(1, 10_000), help=f"Hosted games for each.  [default: {RANKED_GAMES}]")
@click.pass_context
def command(ctx: click.Context, /, players: tuple[str, ...], watch: bool, jobs: int, **options: Any) -> None:
    """Play the seed matrix, or hosted games. Run again, it resumes unfinished games and plays only what is missing.

    PLAYER is a preset, `naive`, `greedy` or your own `module:function`; by default, the model in `.env`.
    Several take turns, under one --max-cost.
    Exits with 1 while any game is missing.
    """
    console = Console(markup=False, highlight=False, emoji=False)

    def say(line: str) -> None:
        console.print(printable(line), soft_wrap=True)

    def say_wait(cause: str, seconds: float) -> None:
        say(f"{cause}; trying again in {seconds:.0f} s")

    with (
        plain_errors(RESUMABLE),
        open_benches(
            PlayOptions(**options), players or [None], jobs=jobs, watch=watch, on_wait=say_wait, on_notice=say
        ) as (benches, seat),
    ):
        lineups, shared = lineups_of(benches), benches[0]
        for line in _opening_lines(lineups):
            say(line)
        _play(console, say, lineups, seat, jobs)
        _show_results(console, say, lineups)
        for line in [*_closing_lines(lineups), *left_open(shared)]:
            say(line)
        is_complete = not any(lineup.missing() for lineup in lineups)
        linger(shared.viewer)
    ctx.exit(0 if is_complete else 1)


def _opening_lines(lineups: list[PlayerPlan]) -> Iterator[str]:
    for lineup in lineups:
        bench, games, missing = lineup.bench, len(lineup.matrix), len(lineup.missing())
        yield f"{bench.entrant.name}: {track_title(bench.track)}"
        if bench.entrant.setup:
            yield f"Setup: {bench.entrant.setup.label}"
        yield f"{games - missing} of {games} games are already played; {missing} to play"
        if lineup.others:
            yield f"First it finishes {counted(len(lineup.others), 'paused game')} of another setup"
    if bench.hosted:
        yield bench.hosted.notice
    if bench.viewer:
        yield f"Watch at {bench.viewer.url}/live"


def _play(console: Console, say: Callable[[str], None], lineups: list[PlayerPlan], seat: Seats, jobs: int) -> None:
    fixtures, budget = in_turns(lineups), lineups[0].bench.budget.whole
    bench_of, projection = {slot: bench for bench, slot in fixtures}, CostProjection(fixtures, budget)
    games = sum(len(lineup.matrix) + len(lineup.others) for lineup in lineups)

    def cost() -> str:
        return ", ".join(filter(None, [str(budget), projection.text()]))

    def label(slot: GameKey) -> str:
        return bench_of[slot].label(slot)

    def on_begin(slot: GameKey, record: GameRecord) -> None:
        projection.pay(slot, sum(move.cost_usd or 0 for move in record.moves), first=True)
        progress.begin(slot, record)

    def on_move(slot: GameKey, record: GameRecord, move: Move) -> None:
        projection.pay(slot, move.cost_usd or 0)
        progress.move(slot, record, move)

    def on_warning(slot: GameKey, warning: str) -> None:
        say(f"Warning: {label(slot)}: {warning}")

    watched = [
        Job(replace(bench, on_begin=on_begin, on_move=on_move, on_warning=on_warning), slot) for bench, slot in fixtures
    ]
    with BenchProgress(console, games, games - len(fixtures), cost, label) as progress:
        for played in play_fixtures(watched, [lineup.bench for lineup in lineups], seat, jobs):
            projection.end(played)
            progress.end(played)
            for line in report(bench_of[played.slot], played):
                say(line)
            if played.ending.finished and not console.is_terminal and projection.text():  # a log has no bars
                say(f"Cost so far {cost()}")


def _show_results(console: Console, say: Callable[[str], None], lineups: list[PlayerPlan]) -> None:
    slots = sorted((slot for lineup in lineups for slot in lineup.matrix), key=lambda slot: slot.seed)
    paths = [lineups[0].bench.folder.transcript(slot.name) for slot in slots]
    verdicts = []
    for path, verdict in judge_files(path for path in paths if path.exists()):
        if isinstance(verdict, Accepted):
            verdicts.append(verdict)
        else:
            say(f"{path}: {verdict}")
    if verdicts:
        games = f"\n{games_summary(verdicts)}\n" if len(lineups) > 1 else games_table("Games", verdicts)
        console.print("", games, *leaderboard_tables(rank(verdicts)))


def _closing_lines(lineups: list[PlayerPlan]) -> Iterator[str]:
    yield f"Spent by this command: {lineups[0].bench.budget.whole}"
    missing = [lineup.missing() for lineup in lineups]
    if len(lineups) > 1:
        for (bench, matrix, _), its in zip(lineups, missing, strict=True):
            yield f"  {bench.entrant.name}: {bench.budget}; {len(matrix) - len(its)} of {len(matrix)} games are played"
        if len({tuple((slot.seed, slot.repeat) for slot in its) for its in missing}) > 1:
            yield "The players have not finished the same games, so their means are not yet like for like."
    if count := sum(map(len, missing)):
        games = sum(len(lineup.matrix) for lineup in lineups)
        yield f"{count} of {games} games are still missing. Run the same command to go on."
