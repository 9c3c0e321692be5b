"""Writes a figure as an SVG document. It is in `system` because it reads the templates that `charts` ships."""

from datetime import date
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined

from shared_scoring.charts.svg_export import MARGIN, WIDTH, CostFigure, RankingFigure
from shared_scoring.charts.text_metrics import drawable, wrapped
from shared_scoring.text import formatting
from shared_scoring.version import VERSION

FigureKind = Literal["ranking", "cost"]

_TITLES = {"ranking": "Mean score at Balatro, by model", "cost": "Mean score at Balatro against cost"}
_NOTHING = {"ranking": "No games count here yet.", "cost": "No counted games here have a known cost."}
_MOST_LINES = 6

_TEMPLATES = Environment(
    loader=PackageLoader("shared_scoring.charts"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"figure": formatting.figure, "dollars": formatting.cost}


def svg_document(
    kind: FigureKind, figure: RankingFigure | CostFigure | None, scope: str, source: str, today: date
) -> str:
    """Draw a figure with its title, its notes, its source and its date. `scope` says which games it shows."""

    def lines(text: str, size: int, most: int = _MOST_LINES) -> list[str]:
        return wrapped(text, WIDTH - 2 * MARGIN, size, most)

    notes = " ".join(figure.notes) if figure else _NOTHING[kind]
    every_line = lines(notes, 11, most=len(notes))
    return _TEMPLATES.get_template(f"figure_{kind}.svg").render(
        title=_TITLES[kind],
        subtitle=lines(scope, 12),
        description=drawable(f"{scope} {notes}"),
        notes=[*every_line, f"Source: Anteproof {VERSION}, as of {today} (UTC).", *lines(source, 11)],
        figure=figure,
        width=WIDTH,
        margin=MARGIN,
    )
