"""The page that compares two models seed by seed."""

from typing import NamedTuple

from litestar import Response, get

from server.http.context import AnyRequest, board_of
from server.web import links
from server.web.charts.axis import Axis, difference_axis, score_axis
from server.web.parts.view_picker import picker_of
from server.web.rendering import page
from server.web.wording.gap import GapFinding, finding, signed
from shared_scoring.codec import printable
from shared_scoring.ranking import Comparison, Standing, compare

Side = tuple[str, str]  # a model id and its effort


class Pair(NamedTuple):
    first: Standing
    second: Standing
    comparison: Comparison
    finding: GapFinding
    seeds: list[str]
    score_axis: Axis
    gap_axis: Axis


@get("/compare")
async def compare_page(request: AnyRequest) -> Response[str]:
    picker = await picker_of(request)
    models: dict[Side, list[Standing]] = {}
    for standing in (await board_of(request).rankings.read(picker.view)).standings:
        if standing.seed_means:
            models.setdefault((standing.row.model_id, standing.row.effort), []).append(standing)

    # A side that is not asked for is the best of the other models.
    asked_a, asked_b = _side(request, "a"), _side(request, "b")
    a = asked_a or next((side for side in models if side != asked_b), None)
    b = asked_b or next((side for side in models if side != a), None)
    return await page(
        "compare.html",
        picker=picker,
        view=picker.view,
        link=lambda view: links.compare(view, asked_a, asked_b),
        models=models,
        a=a,
        b=b,
        pair=_pair(models[a], models[b]) if a in models and b in models and a != b else None,
        signed=signed,
    )


def _side(request: AnyRequest, name: str) -> Side | None:
    model, effort = (printable(request.query_params.get(key, "")) for key in (name, f"{name}Effort"))
    return (model.strip().casefold(), effort) if model.strip() else None


def _pair(firsts: list[Standing], seconds: list[Standing]) -> Pair:
    """Each model's row on the ranked seeds; or its row on other seeds, if only those overlap."""
    overlapping = ((one, two) for one in firsts for two in seconds if one.seed_means.keys() & two.seed_means.keys())
    first, second = next(overlapping, (firsts[0], seconds[0]))
    comparison = compare(first, second)
    return Pair(
        first=first,
        second=second,
        comparison=comparison,
        finding=finding(comparison),
        seeds=sorted(first.seed_means | second.seed_means),
        score_axis=score_axis([*first.seed_means.values(), *second.seed_means.values()]),
        gap_axis=difference_axis([*comparison.differences.values(), *(comparison.interval or ())]),
    )
