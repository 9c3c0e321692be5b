"""Draws tables for the terminal. A model's name is a stranger's text, so no cell is read as markup."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rich import box
from rich.console import JustifyMethod
from rich.table import Table
from rich.text import Text

from runner.data.leaderboard import LocalEntry, distinct_runs
from runner.terminal.verdict_lines import dollars, served_lines
from shared_scoring.leaderboard.names import row_name
from shared_scoring.leaderboard.ranking import Standing, games_to_rank
from shared_scoring.leaderboard.table import Row
from shared_scoring.spot_check import CheckResult
from shared_scoring.spot_check.measures import MEASURES
from shared_scoring.text.formatting import counted, figure, signed
from shared_scoring.transcript.provider_info import MOST_NAMES
from shared_scoring.verdict import Accepted, Track

NAME_COLUMNS = ("Model", "Seed", "A", "B")  # the columns that may be folded


class PrintedTable(NamedTuple):
    """A table as plain text, for any format that people read. Its first two columns are words, and the rest figures."""

    title: str
    columns: Sequence[str]
    rows: list[list[str]]
    notes: list[str]


def track_title(track: Track) -> str:
    """Name a track by its kind of game, deck, stake and target ante."""
    return f"{track.game} game, {track.deck} deck, {track.stake} stake, target ante {track.target_ante}"


def leaderboard_tables(entries: Iterable[LocalEntry]) -> Iterator[Table]:
    """Yield each track's leaderboard, for the terminal."""
    return map(terminal_table, track_tables(entries))


def terminal_table(printed: PrintedTable) -> Table:
    """Draw a table for the terminal, with its notes under it."""
    table = plain_table(printed.title, *printed.columns)
    for row in printed.rows:
        add_row(table, *row)
    table.caption = Text("\n".join(printed.notes))
    return table


def track_tables(entries: Iterable[LocalEntry]) -> Iterator[PrintedTable]:
    """Yield each track's leaderboard as text. Setups and uncounted runs are noted under it, to fit in 80 columns."""
    for track, group in groupby(entries, lambda entry: entry.standing.row.track):
        own = list(group)
        lines = [_cells(entry) for entry in own]
        notes = [*setup_notes(own), *(note for entry in own for note in _entry_notes(entry))]
        yield PrintedTable(track_title(track), list(lines[0]), [list(line.values()) for line in lines], notes)


def _cells(entry: LocalEntry) -> dict[str, str]:
    """Return an entry's cells by column. Every hosted game has a seed of its own, so those are not counted."""
    row = entry.row
    return {
        "Rank": _rank(entry.standing),
        "Model": entry.label,
        "Mean": "-" if row.avg_score is None else figure(row.avg_score),
        "95%": "-".join(map(figure, row.interval)) if row.interval else "-",
        **({} if entry.standing.row.hosted else {"Seeds": str(row.seeds)}),
        "Games": str(row.scored),
        "Wins": str(row.won),
        "Cost": dollars(row.avg_cost_usd),
    }


def setup_notes(entries: Sequence[LocalEntry]) -> list[str]:
    """Say what a track's labels leave out: each effort that is not in a name, and the setups, if they differ."""
    several = len({entry.row.setup_id for entry in entries}) > 1
    sharing: dict[str, dict[str, None]] = {}
    marked: dict[str, None] = {}
    for entry in entries:
        row = entry.row
        unsaid = [f"effort {row.effort}"] if row.effort and not entry.name.endswith(f"({row.effort})") else []
        setup = ", ".join([*unsaid, row.setup])
        if entry.mark:
            model = "" if row_name(row.model) == row.model_id else f"{row.model_id}, "
            marked[f"{entry.mark} Setup: {model}{setup}"] = None
        elif several or unsaid:
            sharing.setdefault(setup, {})[entry.label] = None
    return [*marked, *(f"Setup of {', '.join(labels)}: {setup}" for setup, labels in sharing.items())]


def _entry_notes(entry: LocalEntry) -> Iterator[str]:
    row, label, served = entry.row, entry.label, entry.served
    uncounted = {"unfinished": row.incomplete, "left out": row.left_out, "identical to another": entry.identical}
    if counts := ", ".join(f"{count} {why}" for why, count in uncounted.items() if count):
        yield f"Not counted for {label}, {entry.standing.status}: {counts}"
    yield from abandoned_lines(label, row)
    shares = ", ".join(f"{name} ({counted(games, 'game')})" for name, games in served.most_common(MOST_NAMES))
    if len(served) > 1:
        yield f"{label} was served by different models: {shares}"
    elif served.keys() - {row.model_id}:
        yield f"{label} was served by {shares}"


def abandoned_lines(name: str, row: Row) -> list[str]:
    """Say how many games a hosted entry needs for a rank, if some of its games were not played to their end."""
    if not row.abandoned or row.standing != "provisional":
        return []
    left = f"{counted(row.abandoned, 'game')} resigned or expired"
    return [f"{name} has {left}, so it is ranked from {games_to_rank(row.abandoned)} games"]


def games_table(title: str, runs: Sequence[Accepted]) -> Table:
    """Return a table with a row for each distinct game, and a summary under it."""
    table = plain_table(title, "Seed", "Outcome", "Score", "Antes", "Moves", "Illegal", "Cost", "Evidence")
    for run, games in distinct_runs(runs):
        tally = run.tally
        figures = figure(run.score), tally.max_ante, tally.actions, tally.illegal_actions, dollars(tally.cost_usd)
        seed = f"{run.seed[:8]}..." if run.track.game == "hosted" else run.seed
        add_row(table, f"{seed} x{games}" if games > 1 else seed, run.outcome, *figures, run.evidence)
    table.caption = Text("\n".join([games_summary(runs), *map(str.strip, served_lines([run.tally for run in runs]))]))
    return table


def games_summary(runs: Sequence[Accepted]) -> str:
    """Say how many of the games were replayed, and how many count once identical ones are merged."""
    replayed = sum(run.evidence == "replayed" for run in runs)
    others = "" if replayed == len(runs) else "; the rest do not rank"
    summary, distinct = f"{replayed} of {counted(len(runs), 'game')} replayed{others}.", len(distinct_runs(runs))
    if distinct == len(runs):
        return summary
    return f"{summary} Identical games (the same seed and moves) count once, which leaves {distinct}."


def _rank(standing: Standing) -> str:
    return "-".join(map(str, sorted(set(standing.rank_range)))) if standing.rank_range else standing.status


def plain_table(title: str, *columns: str) -> Table:
    """Return an empty table in which only names are folded, since a figure in two halves cannot be read."""
    table = Table(
        title=Text(title),
        title_justify="left",
        caption_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    for place, column in enumerate(columns):
        justify: JustifyMethod = "right" if place > 1 else "left"
        table.add_column(column, justify=justify, overflow="fold", no_wrap=column not in NAME_COLUMNS)
    return table


def add_row(table: Table, *cells: object) -> None:
    """Add a row whose cells are plain text, never markup."""
    table.add_row(*(Text(str(cell)) for cell in cells))


def measures_table(result: CheckResult) -> Table:
    """Set each measure of the recorded moves beside that of the model's answers, in percent."""
    table = plain_table(counted(result.positions, "position"), "Measure", "", "Entry", "Asked", "Gap", "95%")
    for each in result.measures:
        means = ("-" if mean is None else f"{figure(100 * mean)}%" for mean in (each.recorded, each.asked))
        gap = "-" if each.gap is None else signed(100 * each.gap)
        interval = " to ".join(signed(100 * end) for end in each.interval) if each.interval else "-"
        add_row(table, MEASURES[each.name], "differs" if each.differs else "", *means, gap, interval)
    return table
