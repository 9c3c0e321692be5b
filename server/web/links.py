"""The site's addresses. A view's filters travel with every link."""

from functools import lru_cache
from urllib.parse import quote, urlencode

from msgspec.structs import replace

from server.api.query import model_path, view_query
from server.runs.records import View
from shared_scoring.leaderboard.names import ENTRY_ID as ENTRY_ID
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from shared_scoring.leaderboard.table import Row

Side = tuple[str, str]  # of a comparison: a model and its effort, or an entry's id and no effort

model = model_path


def board(view: View, **changes: object) -> str:
    """Return the leaderboard's address for a view, with some of its fields changed."""
    return f"/?{view_query(replace(view, **changes))}"


def row(leader: Row, view: View) -> str:
    """Return the address of a line's page. It goes by id, since anyone can play under another model's name."""
    if not _stands_for_model(leader):
        return entry(leader, view)
    return model(leader.model_id, leader.effort, view) + seeds(on_other_seeds(leader))


def on_other_seeds(row: Row) -> bool:
    """Say whether an entry is on seeds of its submitter's choice. One that failed its check is unranked on any."""
    if row.spot_check == "failed":
        return not row.seed_means.keys() <= set(RANKED_SEEDS)
    return row.standing == "unranked"


def _stands_for_model(row: Row) -> bool:
    """Say whether the model's own address is sure to show this entry."""
    return row.leading and (not row.self_reported or row.entries_begun == row.entries_begun_by_anyone)


def entry(row: Row, view: View) -> str:
    """Return the address of one entry's page."""
    return model(row.model_id, row.effort, view, row.entry_id)


def entry_by_id(entry_id: str) -> str:
    """Return an address that leads to an entry's page, from its id alone."""
    return f"/model?{urlencode({'entry': entry_id})}"


def seeds(other_seeds: bool | None) -> str:
    """Return what a choice of seeds adds to an address."""
    return "" if other_seeds is None else f"&seeds={'other' if other_seeds else 'ranked'}"


def side(leader: Row) -> Side:
    """Name a row as a side of a comparison. A model whose id could be taken for an entry's goes by its own entry's."""
    return (leader.entry_id, "") if ENTRY_ID.fullmatch(leader.model_id) else (leader.model_id, leader.effort)


def line_side(line: Row) -> Side:
    """Name a line of the leaderboard as a side of a comparison."""
    return side(line) if _stands_for_model(line) else (line.entry_id, "")


@lru_cache(maxsize=4096)
def compare(view: View, a: Side | None = None, b: Side | None = None, other_seeds: bool | None = None) -> str:
    """Return the address of a comparison, of which either side may be open."""
    sides = {name: side for name, side in (("a", a), ("b", b)) if side}
    values = {
        key: value for name, side in sides.items() for key, value in zip((name, f"{name}Effort"), side, strict=True)
    }
    named = urlencode({key: value for key, value in values.items() if value})
    return "/compare?" + "&".join(filter(None, [named, view_query(view)])) + seeds(other_seeds)


def game(run_id: str, move: int | None = None) -> str:
    """Return the address of a game's page, opened at a move if one is given."""
    return f"/game/{quote(run_id, safe='')}" + ("" if move is None else f"?move={move}")
