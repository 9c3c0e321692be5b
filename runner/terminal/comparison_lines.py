"""Two entries side by side, in the words of the site's comparison."""

from collections.abc import Iterator

from rich.table import Table

from runner.data.leaderboard import LocalEntry
from runner.terminal.tables import add_row, plain_table, track_title
from shared_scoring.leaderboard.ranking import Comparison, Standing, compare
from shared_scoring.text.comparison_text import finding_between
from shared_scoring.text.formatting import counted, figure, model_label, signed
from shared_scoring.transcript.codec import printable


def entry_line(entry: LocalEntry) -> str:
    standing, row = entry.standing, entry.standing.row
    games = counted(standing.games, "counted game") + (" on other seeds" if row.other_seeds else "")
    about = f"{model_label(row.model_id, row.effort)}; {games}; {entry.runs.setup}"
    return printable(f"{standing.entry.id}  {about}")


def comparison_lines(first: LocalEntry, second: LocalEntry) -> Iterator[str | Table]:
    one, two = first.standing, second.standing
    comparison, hosted = compare(one, two), one.row.hosted
    said = finding_between(one, two, comparison)
    yield from (track_title(one.row.track), f"A: {entry_line(first)}", f"B: {entry_line(second)}", "")
    yield f"{said.headline}. {said.detail}"
    if one.row.other_seeds and comparison.differences:
        yield "This uses their games on other seeds, which are never ranked."
    yield ""
    if comparison.mean is not None:
        lacking = "needs more games" if hosted else "needs more seeds"
        yield f"Mean of A - B: {_gap(comparison.mean)}"
        yield f"95% interval: {' to '.join(map(_gap, comparison.interval)) if comparison.interval else lacking}"
    if gaps := comparison.differences.values():
        yield f"Seeds where A leads: {sum(gap > 0 for gap in gaps)} of {len(gaps)}"
        yield f"Seeds where B leads: {sum(gap < 0 for gap in gaps)} of {len(gaps)}"
    if hosted:
        yield _means(one, two)
        yield "The interval of the gap is Welch's. Only the games in this folder count; the board may hold more."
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
        add_row(table, seed, *scores, _gap(comparison.differences[seed]) if seed in comparison.differences else "-")
    return table


def _score(value: float | None) -> str:
    return "-" if value is None else figure(value)


def _gap(value: float) -> str:
    """Not every terminal's encoding has a minus sign."""
    return signed(value).replace("\N{MINUS SIGN}", "-")
