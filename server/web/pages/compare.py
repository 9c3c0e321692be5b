"""The page that compares two models or entries: seed by seed or, for hosted games, over all their games."""

from typing import NamedTuple

from litestar import Response, get

from server.http.context import AnyRequest, board_of
from server.leaderboard.rows import MOST_ENTRIES, Ranking, Row, SummedRow
from server.store.models import Scope
from server.web import links
from server.web.charts.axis import Axis, difference_axis, score_axis
from server.web.parts.diagnosis import causes_to_chart, diagnosis_of
from server.web.parts.view_picker import picker_of
from server.web.rendering import page
from server.web.wording.gap import GapFinding, finding, hosted_finding, signed
from shared_scoring.codec import printable
from shared_scoring.names import row_name
from shared_scoring.ranking import Comparison, compare

Side = tuple[str, str]  # a model id and its effort, or an entry's id and no effort


class Pair(NamedTuple):
    first: SummedRow
    second: SummedRow
    comparison: Comparison
    finding: GapFinding
    seeds: list[str]
    score_axis: Axis
    gap_axis: Axis


@get("/compare")
async def compare_page(request: AnyRequest) -> Response[str]:
    picker = await picker_of(request)
    ranking = await board_of(request).rankings.read(picker.view)
    models: dict[Side, list[SummedRow]] = {}
    for leader, *_ in ranking.entries.values():
        if leader.row.scored:
            models.setdefault(_model(leader.row), []).append(leader)
    entries = {(entry.row.entry_id, ""): [entry] for entry in ranking.every_entry() if entry.row.scored}
    known = models | entries  # so a model that is named after an entry cannot take over its links

    def another(taken: Side | None) -> Side | None:
        """The best of the other models, or else another entry."""
        own = known[taken][0] if taken in known else None
        return next((side for side, its in known.items() if its[0] is not own), None)

    asked_a, asked_b = _side(request, "a"), _side(request, "b")
    a = asked_a or another(asked_b)
    b = asked_b or another(a)
    chosen = {side: known[side] for side in (a, b) if side in known}
    same = a in chosen and b in chosen and chosen[a][0] is chosen[b][0]
    pair = _pair(chosen[a], chosen[b]) if a in chosen and b in chosen and not same else None
    rows = {side: own[0].row for side, own in chosen.items()}
    if a and b and pair:
        rows = {a: pair.first.row, b: pair.second.row}
    scopes = [Scope.of(picker.view, side.standing.entry) for side in (pair.first, pair.second)] if pair else []
    diagnoses = [await diagnosis_of(board_of(request).database, scope) for scope in scopes]
    return await page(
        "compare.html",
        picker=picker,
        view=picker.view,
        link=lambda view: links.compare(
            view, *(_carried(side, rows, view.track == picker.view.track) for side in (asked_a, asked_b))
        ),
        menu=_menu(ranking, models, {_model(row) for row in rows.values()}),
        entry_count=len(entries),
        a=a,
        b=b,
        rows=rows,
        same=same,
        pair=pair,
        diagnoses=diagnoses,
        causes=causes_to_chart(*diagnoses) if pair else [],
        signed=signed,
    )


def _model(row: Row) -> Side:
    return row.model_id, row.effort


def _side(request: AnyRequest, name: str) -> Side | None:
    model, effort = (row_name(printable(request.query_params.get(key, ""))) for key in (name, f"{name}Effort"))
    return (model, effort) if model else None


def _carried(side: Side | None, rows: dict[Side, Row], same_track: bool) -> Side | None:
    """An entry belongs to one track, so on another its model stands for it."""
    return _model(rows[side]) if side in rows and not same_track else side


def _menu(ranking: Ranking, models: dict[Side, list[SummedRow]], opened: set[Side]) -> dict[Side, Row]:
    """Every model, with the other entries of those that are being compared."""
    menu: dict[Side, Row] = {}
    for side, leaders in models.items():
        menu[side] = leaders[0].row
        if side in opened:
            own = [entry.row for leader in leaders for entry in ranking.entries[leader.standing.row][:MOST_ENTRIES]]
            menu |= {(row.entry_id, ""): row for row in own[1:] if row.scored}
    return menu


def _pair(firsts: list[SummedRow], seconds: list[SummedRow]) -> Pair:
    """Each model's row on the ranked seeds; or its row on other seeds, if only those overlap."""
    overlapping = ((one, two) for one in firsts for two in seconds if one.row.seed_means.keys() & two.row.seed_means)
    first, second = next(overlapping, (firsts[0], seconds[0]))
    one, two = first.standing, second.standing
    comparison = compare(one, two)
    if one.row.hosted:
        said = hosted_finding(comparison, one.games, two.games)
        scores = [side.interval[1] if side.interval else side.mean or 0 for side in (one, two)]
    else:
        said, scores = finding(comparison), [*one.seed_means.values(), *two.seed_means.values()]
    gaps = [comparison.mean or 0, *comparison.differences.values(), *(comparison.interval or ())]
    seeds = sorted(one.seed_means | two.seed_means)
    return Pair(first, second, comparison, said, seeds, score_axis(scores), difference_axis(gaps))
