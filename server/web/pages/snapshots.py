"""The list of snapshots, and a snapshot's page."""

import asyncio
from collections import OrderedDict

import msgspec
from litestar import Response, get
from litestar.params import FromPath
from markupsafe import Markup

from server.api.downloads import snapshot_named
from server.http.context import AnyRequest, board_of, site_url
from server.leaderboard.rows import MOST_ENTRIES
from server.runs.redaction import pieces
from server.snapshots import catalogue, files
from server.web.rendering import TEMPLATES, page
from server.web.wording import bibtex
from shared_scoring.leaderboard.ranking import MAIN_TRACK
from shared_scoring.leaderboard.snapshot import TABLES, SnapshotEntry, TrackTable

_KEPT = 8
_GAME_ORDER = ("real", "hosted", "practice")

_rendered: OrderedDict[str, Markup] = OrderedDict()  # tables, by the hash of their zip


@get("/snapshots")
async def snapshots_page(request: AnyRequest) -> Response[str]:
    found = await catalogue.every(board_of(request).publisher.snapshots)
    return await page("snapshots.html", snapshots=[snapshot.manifest for snapshot in found])


@get("/snapshots/{name:str}")
async def snapshot_page(request: AnyRequest, name: FromPath[str]) -> Response[str]:
    snapshot = await snapshot_named(request, name)
    if (tables := _rendered.pop(snapshot.sha256, None)) is None:
        body = await files.body_of(board_of(request).publisher.snapshots, snapshot.number, TABLES)
        tables = await asyncio.to_thread(_render_tables, body)
    _rendered[snapshot.sha256] = tables
    if len(_rendered) > _KEPT:
        _rendered.popitem(last=False)
    url = site_url(request, f"/snapshots/{snapshot.manifest.name}")
    return await page("snapshot.html", snapshot=snapshot, tables=tables, bibtex=bibtex(snapshot, url), pieces=pieces)


def _render_tables(body: bytes) -> Markup:
    tables = msgspec.json.decode(files.inflated(body), type=list[TrackTable])
    tables.sort(key=lambda table: (table.track != MAIN_TRACK, _GAME_ORDER.index(table.track.game)))
    tracks = [(table.track, _sections(table.entries)) for table in tables]
    return Markup(TEMPLATES.get_template("snapshot_tables.html").render(tracks=tracks, most=MOST_ENTRIES))


def _sections(entries: list[SnapshotEntry]) -> dict[str, list[list[SnapshotEntry]]]:
    """The rows of each of the leaderboard's tables. A row is its entries, the leading one first."""
    sections: dict[str, list[list[SnapshotEntry]]] = {"trusted": [], "ranked": [], "provisional": [], "unranked": []}
    row: list[SnapshotEntry] = []
    for entry in entries:
        if entry.leading:
            row = []
            sections["trusted" if entry.trusted and entry.standing != "unranked" else entry.standing].append(row)
        row.append(entry)
    return sections
