"""Comparisons of local entries: two side by side for the terminal, or all pairs in any format."""

import csv
import io
from collections.abc import Iterator, Sequence

import msgspec
from rich.table import Table

from runner.data.leaderboard import LocalEntry
from runner.terminal.documents import ALL_RUNS, capitalised
from runner.terminal.local_runs import entry_line
from runner.terminal.markup import latex_table, markdown_table
from runner.terminal.tables import PrintedTable, add_row, plain_table, setup_notes, terminal_table, track_title
from runner.terminal.verdict_lines import dollars
from shared_scoring.leaderboard.ranking import Comparison, Standing
from shared_scoring.leaderboard.table import Entry
from shared_scoring.study.gaps import Gap, gaps_between
from shared_scoring.study.pairs import SMALLEST_GAP
from shared_scoring.text.comparison_text import LIMIT_OF_REPEATS, finding_between, settling_text
from shared_scoring.text.formatting import counted, figure, plain_cell, rounded, signed

_COLUMNS = ("A", "B", "A - B", "95% interval", "Holm p", "Gap", "More", "Cost")
_LEAST_P = 0.001
_OTHER_SEEDS = "This uses their games on other seeds, which are never ranked."
_ONLY_LOCAL = "Only the games in this folder count; the board may hold more."


def terminal_parts(entries: Sequence[LocalEntry], all_runs: bool) -> Iterator[str | Table]:
    """Yield the lines and tables that compare two entries in full, or more of them pair by pair."""
    if len(entries) == 2:
        yield from _side_by_side(*entries)
    else:
        yield terminal_table(_pairs_table(entries, all_runs))


def as_json(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    track = entries[0].standing.row.track
    document = {"filters": {"allRuns": all_runs}, "track": track, "pairs": _records(entries)}
    return msgspec.json.format(msgspec.json.encode(document)).decode() + "\n"


def as_csv(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    shared = msgspec.to_builtins(entries[0].standing.row.track) | {"filterAllRuns": all_runs}
    records = [record | shared for record in _records(entries)]
    text = io.StringIO()
    csv.writer(text).writerows([records[0], *(map(plain_cell, record.values()) for record in records)])
    return text.getvalue()


def as_markdown(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    return markdown_table(_pairs_table(entries, all_runs))


def as_latex(entries: Sequence[LocalEntry], all_runs: bool) -> str:
    return latex_table(_pairs_table(entries, all_runs))


DOCUMENTS = {"csv": as_csv, "json": as_json, "markdown": as_markdown, "latex": as_latex}


def _gaps(entries: Sequence[LocalEntry]) -> list[tuple[str, str, Gap]]:
    """Return every pair's gap, after the labels of its two sides."""
    labels = {entry.row.entry_id: entry.label for entry in entries}
    gaps = gaps_between([Entry(entry.standing, entry.row) for entry in entries])
    return [(labels[gap.first.row.entry_id], labels[gap.second.row.entry_id], gap) for gap in gaps]


def _records(entries: Sequence[LocalEntry]) -> list[dict[str, object]]:
    """Return each pair's figures for a program, rounded as a board's API rounds. The p-values are left whole."""

    def short(value: float | None, digits: int = 2) -> float | None:
        return None if value is None else rounded(value, digits)

    records: list[dict[str, object]] = []
    for a, b, gap in _gaps(entries):
        one, two, comparison = gap.first.row, gap.second.row, gap.comparison
        low, high = comparison.interval or (None, None)
        more = gap.settling.games if gap.settling else (None, None)
        records.append(
            {
                **{"a": a, "b": b, "entryIdA": one.entry_id, "entryIdB": two.entry_id},
                **{"gamesA": one.scored, "gamesB": two.scored},
                **({} if gap.first.standing.row.hosted else {"sharedSeeds": len(comparison.differences)}),
                **{"difference": short(comparison.mean), "intervalLow": short(low), "intervalHigh": short(high)},
                **{"p": gap.p, "pHolm": gap.p_holm, "finding": gap.finding},
                **{"moreGamesA": more[0], "moreGamesB": more[1], "moreCostUsd": short(gap.cost_usd, 6)},
            }
        )
    return records


def _pairs_table(entries: Sequence[LocalEntry], all_runs: bool) -> PrintedTable:
    labelled, key = _gaps(entries), entries[0].standing.row
    gaps = [gap for _, _, gap in labelled]
    test = "Welch's test over all games" if key.hosted else "a paired t-test over the seeds that both have played"
    notes = [
        f"A - B is the difference of the mean scores, by {test}. Its interval is for that pair alone.",
        f"Holm p is corrected for {counted(sum(gap.p is not None for gap in gaps), 'pair')} by Holm's method, "
        "and a gap is clear if that is under 0.05. An open gap does not prove the two equal.",
    ]
    if any(gap.settling for gap in gaps):
        notes.append(
            f"More is {'about' if key.hosted else 'at least'} how many more games, of both together, would settle a "
            f"gap four times in five if it is as large as it looks, or {SMALLEST_GAP:g} point if that is more. "
            "Cost is theirs, in US dollars."
        )
        notes += [] if key.hosted else [LIMIT_OF_REPEATS]
    notes += [_OTHER_SEEDS] * key.other_seeds + [ALL_RUNS] * all_runs + setup_notes(entries)
    rows = [[a, b, *_figures(gap)] for a, b, gap in labelled]
    return PrintedTable(capitalised(track_title(key.track)), _COLUMNS, rows, notes)


def _figures(gap: Gap) -> list[str]:
    mean, interval, p = gap.comparison.mean, gap.comparison.interval, gap.p_holm
    return [
        "-" if mean is None else _signed(mean),
        " to ".join(map(_signed, interval)) if interval else "-",
        "-" if p is None else f"<{_LEAST_P}" if p < _LEAST_P else figure(p, 3),
        gap.finding,
        *((f"{sum(gap.settling.games):,}", dollars(gap.cost_usd)) if gap.settling else ("-", "-")),
    ]


def _side_by_side(first: LocalEntry, second: LocalEntry) -> Iterator[str | Table]:
    [(_, _, gap)] = _gaps([first, second])
    one, two = first.standing, second.standing
    comparison, hosted = gap.comparison, one.row.hosted
    said = finding_between(one, two, comparison)
    yield from (track_title(one.row.track), f"A: {entry_line(first)}", f"B: {entry_line(second)}", "")
    yield f"{said.headline}. {said.detail}"
    if settling := settling_text(gap):
        yield settling
    if one.row.other_seeds and comparison.differences:
        yield _OTHER_SEEDS
    yield ""
    if comparison.mean is not None:
        lacking = "needs more games" if hosted else "needs more seeds"
        yield f"Mean of A - B: {_signed(comparison.mean)}"
        yield f"95% interval: {' to '.join(map(_signed, comparison.interval)) if comparison.interval else lacking}"
    if gaps := comparison.differences.values():
        yield f"Seeds where A leads: {sum(gap > 0 for gap in gaps)} of {len(gaps)}"
        yield f"Seeds where B leads: {sum(gap < 0 for gap in gaps)} of {len(gaps)}"
    if hosted:
        yield _means(one, two)
        yield f"The interval of the gap is Welch's. {_ONLY_LOCAL}"
    else:
        yield _seeds(one, two, comparison)
        yield "The interval is Student's t over the differences; a seed that only one has played is left out of it."


def _means(first: Standing, second: Standing) -> Table:
    table = plain_table("", "Side", "Games", "Mean", "95% interval")
    for letter, side in (("A", first), ("B", second)):
        add_row(table, letter, side.games, _score(side.mean), " to ".join(map(figure, side.interval or ())) or "-")
    return table


def _seeds(first: Standing, second: Standing, comparison: Comparison) -> Table:
    table = plain_table("", "Seed", "A", "B", "A - B")
    table.columns[1].justify = "right"
    for seed in sorted(first.seed_means | second.seed_means):
        scores = (_score(side.seed_means.get(seed)) for side in (first, second))
        add_row(table, seed, *scores, _signed(comparison.differences[seed]) if seed in comparison.differences else "-")
    return table


def _score(value: float | None) -> str:
    return "-" if value is None else figure(value)


def _signed(value: float) -> str:
    """Write a signed figure in ASCII, since not every terminal's encoding has a minus sign."""
    return signed(value).replace("\N{MINUS SIGN}", "-")
