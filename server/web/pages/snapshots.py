"""The list of snapshots, and a snapshot's page."""

import asyncio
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
from shared_scoring.leaderboard.ranking import MAIN_TRACK
from shared_scoring.leaderboard.snapshot import TABLES, SnapshotEntry, TrackTable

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
        tables = _rendered[snapshot.sha256] = await asyncio.to_thread(_render_tables, body)
    url = site_url(request, f"/snapshots/{snapshot.manifest.name}")
    return await page("snapshot.html", snapshot=snapshot, tables=tables, bibtex=bibtex(snapshot, url), pieces=pieces)


def bibtex(snapshot: store.Snapshot, url: str) -> str:
    """Write a snapshot's BibTeX entry. It has no author, so `key` is what it sorts by."""
    manifest, at = snapshot.manifest, snapshot.manifest.created_at
    name, host = manifest.name.translate(_AS_TEXT), urlsplit(url).netloc.translate(_AS_TEXT)
    sha256 = snapshot.sha256 + (f" (before withdrawals, {manifest.first_sha256})" if manifest.first_sha256 else "")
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


def _render_tables(body: bytes) -> Markup:
    tables = msgspec.json.decode(store.inflated(body), type=list[TrackTable])
    tables.sort(key=lambda table: (table.track != MAIN_TRACK, _GAME_ORDER.index(table.track.game)))
    shown = set(shortlist({table.track: _size(table.entries) for table in tables}))
    tracks = [(table.track, _sections(table.entries)) for table in tables if table.track in shown]
    template = TEMPLATES.get_template("snapshot_tables.html")
    return Markup(template.render(tracks=tracks, more_tracks=len(tables) - len(tracks), most=MOST_ENTRIES))


def _size(entries: list[SnapshotEntry]) -> TrackSize:
    return TrackSize(sum(entry.attempts for entry in entries), any(entry.trusted for entry in entries))


def _sections(entries: list[SnapshotEntry]) -> dict[str, list[list[SnapshotEntry]]]:
    """Group the rows into the leaderboard's tables. A row is its entries, the leading one first."""
    sections: dict[str, list[list[SnapshotEntry]]] = {"trusted": [], "ranked": [], "provisional": [], "unranked": []}
    row: list[SnapshotEntry] = []
    for entry in entries:
        if entry.leading:
            row = []
            sections["trusted" if entry.trusted and entry.standing != "unranked" else entry.standing].append(row)
        row.append(entry)
    return sections
