"""The list of snapshots, and a snapshot's page."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar
from urllib.parse import quote, urlsplit

import msgspec
from cachetools import LRUCache
from litestar import Response, get
from litestar.params import FromPath
from markupsafe import Markup

from server.api.context import AnyRequest, board_of, site_url
from server.api.downloads import snapshot_named
from server.leaderboard.rows import MOST_ENTRIES
from server.leaderboard.track_sizes import TrackSize, shortlist
from server.runs.redaction import pieces
from server.snapshots import store
from server.web.rendering import TEMPLATES, page
from shared_scoring.leaderboard.ranking import MAIN_TRACK, STATUSES, Tier
from shared_scoring.leaderboard.snapshot import TABLES, SnapshotEntry, TieredEntry, TieredTable, TrackTable

T = TypeVar("T", bound=TrackTable)

MOST_LINES = 100  # in a table of self-reported lines, since anyone can make any number

_GAME_ORDER = ("real", "hosted", "practice")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_AS_TEXT = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"} | {"\\": r"\textbackslash{}", "~": r"\~{}", "^": r"\^{}"}
)

_rendered: LRUCache[str, Markup] = LRUCache(8)  # tables, by the hash of their zip


@get("/snapshots")
async def snapshots_page(request: AnyRequest) -> Response[str]:
    """List the snapshots."""
    found = await store.every(board_of(request).publisher.snapshots)
    return await page("snapshots.html", snapshots=[snapshot.manifest for snapshot in found])


@get("/snapshots/{name:str}")
async def snapshot_page(request: AnyRequest, name: FromPath[str]) -> Response[str]:
    """Show a snapshot's tables and its citation."""
    snapshot = await snapshot_named(request, name)
    if (tables := _rendered.get(snapshot.sha256)) is None:
        body = await store.body_of(board_of(request).publisher.snapshots, snapshot.number, TABLES)
        text, ranking = await asyncio.to_thread(store.inflated, body), snapshot.manifest.ranking
        tables = _rendered[snapshot.sha256] = await asyncio.to_thread(render_tables, text, ranking)
    url = site_url(request, f"/snapshots/{snapshot.manifest.name}")
    return await page("snapshot.html", snapshot=snapshot, tables=tables, bibtex=bibtex(snapshot, url), pieces=pieces)


def bibtex(snapshot: store.Snapshot, url: str) -> str:
    """Write a snapshot's BibTeX entry. It has no author, so `key` is what it sorts by."""
    manifest, at = snapshot.manifest, snapshot.manifest.created_at
    name, host = manifest.name.translate(_AS_TEXT), urlsplit(url).netloc.translate(_AS_TEXT)
    purges = "withdrawals" if manifest.ranking == 1 else "purges"
    sha256 = snapshot.sha256 + (f" (before {purges}, {manifest.first_sha256})" if manifest.first_sha256 else "")
    fields = {
        "key": "{Anteproof}",
        "title": f"{{{{Anteproof}} leaderboard{f' at {{{host}}}' if host else ''}, snapshot {{{name}}}}}",
        "year": f"{{{at.year}}}",
        "month": _MONTHS[at.month - 1],
        "howpublished": f"{{\\url{{{quote(url, safe=':/[]%')}}}}}",
        "note": f"{{Made on {at:%Y-%m-%d}, verifier version {manifest.verifier_version}, SHA-256 {sha256}}}",
    }
    lines = ",\n".join(f"  {field} = {value}" for field, value in fields.items())
    return f"@misc{{anteproof-{manifest.name},\n{lines}\n}}"


def render_tables(text: bytes, ranking: int) -> Markup:
    """Lay a snapshot's tables out as the leaderboard did under the ranking that made them."""
    if ranking == 1:
        tables = msgspec.json.decode(text, type=list[TrackTable])
        return _render("snapshot_tables_1.html", tables, _sections)
    return _render("snapshot_tables.html", msgspec.json.decode(text, type=list[TieredTable]), _tiers)


def _render(template: str, tables: list[T], arranged: Callable[[T], object]) -> Markup:
    tables.sort(key=lambda table: (table.track != MAIN_TRACK, _GAME_ORDER.index(table.track.game)))
    shown = set(shortlist({table.track: _size(table.entries) for table in tables}))
    tracks = [(table.track, arranged(table)) for table in tables if table.track in shown]
    limits = {"more_tracks": len(tables) - len(tracks), "most": MOST_ENTRIES, "most_lines": MOST_LINES}
    return Markup(TEMPLATES.get_template(template).render(tracks=tracks, **limits))


def _size(entries: Sequence[SnapshotEntry]) -> TrackSize:
    return TrackSize(sum(entry.attempts for entry in entries), any(entry.trusted for entry in entries))


class _Line(NamedTuple):
    entry: TieredEntry
    folded: list[TieredEntry]


def _tiers(table: TieredTable) -> dict[Tier, list[_Line]]:
    """Give each tier's lines in order. A confirmed row has all its model's other entries folded under it."""
    rows: defaultdict[tuple[str, str, bool], list[TieredEntry]] = defaultdict(list)
    for entry in table.entries:
        rows[entry.model_id, entry.effort, entry.other_seeds].append(entry)
    tiers: dict[Tier, list[_Line]] = {"confirmed": [], "self_reported": []}
    for own in rows.values():
        lines: dict[str, _Line] = {}
        for entry in own:
            owner = "" if own[0].tier == "confirmed" else entry.submitter
            if owner in lines:
                lines[owner].folded.append(entry)
            else:
                lines[owner] = _Line(entry, [])
        tiers[own[0].tier] += lines.values()
    tiers["self_reported"].sort(key=lambda line: _merit(line.entry))
    return tiers


def _merit(entry: SnapshotEntry) -> tuple[int, bool, float]:
    return STATUSES.index(entry.standing), entry.mean is None, -(entry.mean or 0)


def _sections(table: TrackTable) -> dict[str, list[list[SnapshotEntry]]]:
    """Group the rows into the tables of ranking 1. A row is its entries, the leading one first."""
    sections: dict[str, list[list[SnapshotEntry]]] = {"trusted": [], "ranked": [], "provisional": [], "unranked": []}
    row: list[SnapshotEntry] = []
    for entry in table.entries:
        if entry.leading:
            row = []
            sections["trusted" if entry.trusted and entry.standing != "unranked" else entry.standing].append(row)
        row.append(entry)
    return sections
