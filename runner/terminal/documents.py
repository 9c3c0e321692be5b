"""The local leaderboard as a document: CSV and JSON for programs; Markdown, LaTeX and SVG for people."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby

import msgspec

from runner.data.leaderboard import LocalEntry
from runner.terminal.markup import latex_table, markdown_table
from runner.terminal.tables import PrintedTable, track_tables, track_title
from shared_scoring.charts.svg_export import NamedRow, ranking_of
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, ranked_seeds_of
from shared_scoring.leaderboard.table import Row, published
from shared_scoring.system.svg import svg_document
from shared_scoring.text.formatting import plain_cell
from shared_scoring.verdict import Track

# A local row is a board's, less what only a board knows.
_BOARD_ONLY = (
    *("leftOutWhy", "selfReported", "submitter", "handle", "trusted", "leading", "spotCheck", "spotCheckId", "led"),
    *("withdrawn", "withdrawnMean", "entriesBegun", "entriesBegunByAnyone"),
)
_LATER = ("tier", "abandoned")  # They come last, so that no earlier column has moved.
_FIELDS = [name for name in Row.__struct_encode_fields__ if name not in _BOARD_ONLY]
_PLAIN = [name for name in _FIELDS if name not in ("interval", "rankRange", "seedMeans", *_LATER)]
_RANGES = ("intervalLow", "intervalHigh", "rankBest", "rankWorst")
_KEY = "Mean is the score from 0 to 100, 95% is its confidence interval, and Cost is in US dollars a game."
ALL_RUNS = "Runs that were not replayed, or that a flag holds back, are counted too."


def as_json(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    tracks = [
        {"track": track, "entries": [_fields(published(entry.row)) for entry in own]}
        for track, own in groupby(entries, lambda entry: entry.standing.row.track)
    ]
    document = msgspec.json.encode({"filters": {"allRuns": all_runs}, "tracks": tracks})
    return msgspec.json.format(document).decode() + "\n"


def as_csv(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    """Write a line for each entry. Where all are hosted, there are no columns for the ranked seeds."""
    seeds = max((ranked_seeds_of(entry.standing.row.track) for entry in entries), key=len, default=RANKED_SEEDS)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_PLAIN, *_RANGES, *seeds, *Track.__struct_encode_fields__, "filterAllRuns", *_LATER])
    for entry in entries:
        row = published(entry.row)
        fields = _fields(row)
        cells = [
            *(fields[name] for name in _PLAIN),
            *(row.interval or (None, None)),
            *(row.rank_range or (None, None)),
            *map(row.seed_means.get, seeds),
            *msgspec.structs.astuple(entry.standing.row.track),
            all_runs,
            *(fields[name] for name in _LATER),
        ]
        writer.writerow(map(plain_cell, cells))
    return text.getvalue()


def as_markdown(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    return "\n".join(map(markdown_table, _tables(entries, all_runs)))


def as_latex(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    return "\n".join(map(latex_table, _tables(entries, all_runs)))


def as_svg(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    """Draw every entry as a board draws its ranking, under a heading for each track and kind of seed."""
    named = [NamedRow(entry.row, entry.label, _heading(entry)) for entry in entries]
    setups = [f"{entry.label}: {entry.row.model_id}, {entry.row.setup}." for entry in entries if entry.mark]
    figure = ranking_of(named, [*[ALL_RUNS] * all_runs, *dict.fromkeys(setups)])
    today = datetime.now(UTC).date()
    return (
        svg_document("ranking", figure, "Local runs, ranked within each track.", "Drawn by runner leaderboard.", today)
        + "\n"
    )


DOCUMENTS: dict[str, Callable[[Sequence[LocalEntry], bool], str]] = {
    "csv": as_csv,
    "json": as_json,
    "markdown": as_markdown,
    "latex": as_latex,
    "svg": as_svg,
}


def _fields(row: Row) -> dict[str, object]:
    fields = msgspec.to_builtins(row)
    return {name: fields[name] for name in _FIELDS}


def _tables(entries: Sequence[LocalEntry], all_runs: bool) -> Iterator[PrintedTable]:
    """Yield the terminal's tables with a key to their figures, since a document is read away from the command."""
    for table in track_tables(entries):
        yield table._replace(title=capitalised(table.title), notes=[_KEY, *[ALL_RUNS] * all_runs, *table.notes])


def _heading(entry: LocalEntry) -> str:
    key = entry.standing.row
    return capitalised(track_title(key.track)) + (", on other seeds" if key.other_seeds else "")


def capitalised(title: str) -> str:
    """Begin a title with a capital, and leave the rest as it is."""
    return title[0].upper() + title[1:]
