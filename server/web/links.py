"""The site's addresses. A view's filters travel with every link."""

from functools import lru_cache
from urllib.parse import quote, urlencode

from msgspec.structs import replace

from server.http.query import view_query
from server.leaderboard.rows import Row
from server.store.records import View


def board(view: View, **changes: object) -> str:
    return f"/?{view_query(replace(view, **changes))}"


@lru_cache(maxsize=4096)  # a leaderboard asks for the same few hundred each time
def model(model_id: str, effort: str = "", view: View | None = None, entry_id: str = "") -> str:
    """A browser would read `.` and `..` as folders however they are escaped, so those go in the query."""
    in_path = bool(model_id.strip("."))
    extra = ({} if in_path else {"name": model_id}) | {
        name: value for name, value in (("effort", effort), ("entry", entry_id)) if value
    }
    query = "&".join(filter(None, [urlencode(extra), view_query(view) if view else ""]))
    return (f"/model/{quote(model_id, safe='')}" if in_path else "/model") + (f"?{query}" if query else "")


def entry(row: Row, view: View) -> str:
    return model(row.model_id, row.effort, view, row.entry_id)


@lru_cache(maxsize=4096)
def compare(view: View, a: tuple[str, str] | None = None, b: tuple[str, str] | None = None) -> str:
    """Each side is a model id and its effort, or an entry's id and no effort."""
    sides = {name: side for name, side in (("a", a), ("b", b)) if side}
    values = {
        key: value for name, side in sides.items() for key, value in zip((name, f"{name}Effort"), side, strict=True)
    }
    return "/compare?" + "&".join(filter(None, [urlencode({k: v for k, v in values.items() if v}), view_query(view)]))


def game(run_id: str, move: int | None = None) -> str:
    return f"/game/{quote(run_id, safe='')}" + ("" if move is None else f"?move={move}")
