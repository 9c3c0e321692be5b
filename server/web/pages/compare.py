"""The page that compares two models or entries: seed by seed or, for hosted games, over all their games."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from litestar import Response, get
from msgspec.structs import replace

from server.api.context import AnyRequest, board_of
from server.api.query import Text
from server.leaderboard.models import PlayedTrack, Scope
from server.leaderboard.rows import MOST_ENTRIES, Ranking, SummedRow
from server.runs.records import View
from server.web import links
from server.web.diagnosis import diagnosis_of
from server.web.links import Side
from server.web.rendering import page
from server.web.selection import (
    OTHER_SEEDS,
    Picker,
    effort_on,
    find_entry,
    names_a_track,
    picker_of,
    tracks_at,
)
from shared_scoring.charts.axes import Axis, difference_axis, score_axis
from shared_scoring.leaderboard.names import row_name
from shared_scoring.leaderboard.ranking import Comparison, EntryKey
from shared_scoring.leaderboard.table import Entry, Row
from shared_scoring.review.diagnosis import causes_to_chart
from shared_scoring.study.gaps import gaps_between
from shared_scoring.text.comparison_text import GapFinding, finding_between, settling_text
from shared_scoring.text.formatting import signed

_SIDES = [
    (Text(letter, "A model's id or name, or an entry's id.", ""), Text(f"{letter}Effort", "That model's effort.", ""))
    for letter in "ab"
]


class Asked(NamedTuple):
    """A side as the address gave it, once it has been looked up."""

    side: Side
    model: Side  # its id and effort
    entry: EntryKey | None = None
    exists: bool = True


class Pair(NamedTuple):
    """The two entries that are compared."""

    first: SummedRow
    second: SummedRow
    comparison: Comparison
    finding: GapFinding
    settling: str  # what it would take to settle an open gap
    seeds: list[str]
    score_axis: Axis
    gap_axis: Axis


@get("/compare")
async def compare_page(request: AnyRequest) -> Response[str]:
    """Compare two models or entries, or offer a menu for a side that is not chosen yet."""
    picker, (asked_a, asked_b) = await _look_up(request, await picker_of(request))
    view, other_seeds = picker.view, OTHER_SEEDS.read(request)
    if view.track.game == "hosted":
        other_seeds = None
    ranking = await board_of(request).rankings.read(view)
    listed = [own for key, own in ranking.entries.items() if other_seeds in (None, key.other_seeds)]
    models: dict[Side, list[SummedRow]] = {}
    for leader, *_ in listed:
        if leader.row.scored:
            models.setdefault(links.side(leader.row), []).append(leader)
    entries = {(entry.row.entry_id, ""): [entry] for own in listed for entry in own if entry.row.scored}
    known = models | entries
    # A model whose id looks like an entry's is listed under its own entry's, but may be asked for by either.
    known |= {side: own for own in models.values() if (side := (own[0].row.model_id, own[0].row.effort)) not in known}

    def another(taken: Side | None) -> Side | None:
        """The best of the other models, or else another entry; with a seed in common, or else on the same kind."""
        if taken not in known:
            return next(iter(known), None)
        own = known[taken][0]
        others = [side for side, its in known.items() if all(one is not own for one in its)]
        alike = (side for side in others if any(_on_other_seeds(one) == _on_other_seeds(own) for one in known[side]))
        sharing = (side for side in others if any(_share_a_seed(own, one) for one in known[side]))
        return next(chain(sharing, alike, others), None)

    a = asked_a.side if asked_a else another(asked_b and asked_b.side)
    b = asked_b.side if asked_b else another(a)
    chosen = {side: known[side] for side in (a, b) if side in known}
    same = a in chosen and b in chosen and chosen[a][0] is chosen[b][0]
    pair = _pair(chosen[a], chosen[b]) if a in chosen and b in chosen and not same else None
    rows = {side: own[0].row for side, own in chosen.items()}
    if a and b and pair:
        rows = {a: pair.first.row, b: pair.second.row}
    scopes = [Scope.of(view, side.standing.entry) for side in (pair.first, pair.second)] if pair else []
    diagnoses = [await diagnosis_of(board_of(request).rankings, scope) for scope in scopes]

    def link(view: View, other_seeds: bool | None = other_seeds) -> str:
        return links.compare(
            view, _carried(asked_a, view, other_seeds), _carried(asked_b, view, other_seeds), other_seeds
        )

    unknown = {
        asked.side: await board_of(request).rankings.track_sizes.near(asked.side[0])
        for asked in (asked_a, asked_b)
        if asked and not asked.exists
    }
    shown_other = bool(rows) and all(map(links.on_other_seeds, rows.values()))
    return await page(
        "compare.html",
        picker=picker,
        view=view,
        link=link,
        other_seeds=other_seeds,
        on_other_seeds=shown_other if other_seeds is None else other_seeds,
        offers_seeds=other_seeds or any(key.other_seeds for key in ranking.entries),
        menu=_menu(ranking, models, {(row.model_id, row.effort) for row in rows.values()}),
        entry_count=len(entries),
        a=a,
        b=b,
        names={asked.side: asked.model for asked in (asked_a, asked_b) if asked},
        unknown=unknown,
        rows=rows,
        same=same,
        pair=pair,
        diagnoses=diagnoses,
        causes=causes_to_chart(*diagnoses) if pair else [],
        signed=signed,
    )


async def _look_up(request: AnyRequest, picker: Picker) -> tuple[Picker, list[Asked | None]]:
    """Find each side as its model's page finds it. With no track in the address, one that both played opens."""
    fixed = names_a_track(request)
    found: list[tuple[str, str, EntryKey | None, Sequence[PlayedTrack]]] = []
    for model, model_effort in _SIDES:
        name, effort = model.read(request), row_name(model_effort.read(request))
        # An entry comes first, so that a model which is named after one cannot take over its links.
        entry = await find_entry(request, name) if links.ENTRY_ID.fullmatch(name) else None
        found.append(
            (
                name,
                effort,
                entry,
                await board_of(request).rankings.track_sizes.places(name) if name and not entry else [],
            )
        )

    played = [[entry.row.track] if entry else tracks_at(own, effort) for _, effort, entry, own in found if entry or own]
    if played and not fixed:
        track = next((track for track in played[0] if track in played[-1]), played[0][0])
        if track != picker.view.track:
            picker = Picker(replace(picker.view, track=track), picker.sizes, stands_in=False)

    def asked(name: str, effort: str, entry: EntryKey | None, own: Sequence[PlayedTrack]) -> Asked | None:
        if entry:
            return Asked((name, ""), (entry.row.model_id, entry.row.effort), entry)
        model = own[0].model_id if own else name, effort_on(own, picker.view.track, effort)
        return Asked(model, model, exists=bool(own)) if name else None

    return picker, [asked(*side) for side in found]


def _on_other_seeds(entry: SummedRow) -> bool:
    return entry.standing.row.other_seeds


def _share_a_seed(one: SummedRow, two: SummedRow) -> bool:
    return not one.row.seed_means.keys().isdisjoint(two.row.seed_means)


def _carried(asked: Asked | None, view: View, other_seeds: bool | None) -> Side | None:
    """Name a side for another view.

    An entry belongs to one track and one kind of seed, so elsewhere its model stands for it.
    """
    row = asked.entry.row if asked and asked.entry else None
    stays = row and row.track == view.track and other_seeds in (None, row.other_seeds)
    return asked and (asked.side if stays else asked.model)


def _menu(ranking: Ranking, models: dict[Side, list[SummedRow]], opened: set[Side]) -> dict[Side, Row]:
    """List every model, with the other entries of those that are being compared."""
    menu: dict[Side, Row] = {}
    for side, leaders in models.items():
        menu[side] = first = leaders[0].row
        if (first.model_id, first.effort) in opened:
            own = [entry.row for leader in leaders for entry in ranking.entries[leader.standing.row][:MOST_ENTRIES]]
            menu |= {(row.entry_id, ""): row for row in own[1:] if row.scored}
    return menu


def _pair(firsts: list[SummedRow], seconds: list[SummedRow]) -> Pair:
    """Choose each model's row on the ranked seeds, or its row on other seeds if only those overlap."""
    overlapping = ((one, two) for one in firsts for two in seconds if _share_a_seed(one, two))
    first, second = next(overlapping, (firsts[0], seconds[0]))
    one, two = first.standing, second.standing
    [gap] = gaps_between([Entry(one, first.row), Entry(two, second.row)])
    comparison = gap.comparison
    said = finding_between(one, two, comparison)
    if one.row.hosted:
        scores = [side.interval[1] if side.interval else side.mean or 0 for side in (one, two)]
    else:
        scores = [*one.seed_means.values(), *two.seed_means.values()]
    gaps = [comparison.mean or 0, *comparison.differences.values(), *(comparison.interval or ())]
    seeds = sorted(one.seed_means | two.seed_means)
    return Pair(first, second, comparison, said, settling_text(gap), seeds, score_axis(scores), difference_axis(gaps))
