"""The leaderboard and the runs, as files."""

import asyncio
import csv
import io
import re
from collections.abc import AsyncIterator, Iterable
from urllib.parse import quote

import msgspec
from litestar import MediaType, Response, get
from litestar.exceptions import NotFoundException
from litestar.response import Stream

from server.api.context import AnyRequest, board_of
from server.api.openapi import documented
from server.api.query import MODEL, VIEW_PARAMETERS, Text, view_of
from server.api.ranges import RANGE_ERRORS, range_asked
from server.api.replies import Filters, Games, GameSummary, LeaderboardFile
from server.leaderboard.rows import Ranking
from server.runs import store as runs
from server.runs.records import StoredRun, View
from server.snapshots import store as snapshot_store
from server.snapshots.store import Snapshot
from server.snapshots.streaming import part_of_zip, zip_of
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, ranked_seeds_of
from shared_scoring.leaderboard.table import Row
from shared_scoring.text.formatting import CSV_BOM, move_name, plain_cell
from shared_scoring.transcript.codec import printable
from shared_scoring.verdict import Track

_CSV = "text/csv"
_ZIP = "application/zip"
_SNAPSHOT = Text("name", "The snapshot's name.")
_SNAPSHOT_ERRORS = {404: "No snapshot has this name."} | RANGE_ERRORS
_ANY_MODEL = Text(MODEL.name, f"{MODEL.description} Without it, every model's games.", "")
_MAX_NAME = 70

# A row's columns are its JSON fields, with those that hold several values spread out after the rest. Those that
# entries brought come last, so that no earlier column has moved.
_NESTED = ("interval", "rankRange", "leftOutWhy", "seedMeans")
_OF_ENTRY = ("entryId", "submitter", "handle", "setup", "setupId", "trusted", "leading")
_OF_SERVING = ("servedModel", "servedBySeveral")
_OF_TIERS = Row.__struct_encode_fields__[Row.__struct_encode_fields__.index("tier") :]
_PLAIN = [name for name in Row.__struct_encode_fields__ if name not in _NESTED + _OF_ENTRY + _OF_SERVING + _OF_TIERS]
_ROW_COLUMNS = [
    *_PLAIN,
    *("intervalLow", "intervalHigh", "rankBest", "rankWorst"),
    *("leftOutNotReplayed", "leftOutFlagged"),
    *RANKED_SEEDS,
    *Track.__struct_encode_fields__,
    *_OF_ENTRY,
    "leftOutWaiting",
    *_OF_SERVING,
    *("filterBuild", "filterAllRuns", "filterTrustedOnly"),
    "leftOutWithdrawn",
    *_OF_TIERS,
]
# Likewise for a game's.
_LISTS = ("servedModels", "servedProviders", "servedFingerprints")
_LATER = ("setup", "setupLabel", "waiting", "tokensCached", "tokensReasoning", *_LISTS)
_GAME_COLUMNS = [*(name for name in GameSummary.__struct_encode_fields__ if name not in _LATER), *_LATER]


@get("/api/leaderboard.json", opt=documented("downloadLeaderboard", LeaderboardFile, *VIEW_PARAMETERS))
async def leaderboard_json(request: AnyRequest) -> Response[LeaderboardFile]:
    """Give the confirmed rows and then every self-reported line, as JSON."""
    view = view_of(request)
    ranking = await board_of(request).rankings.read(view)
    lines = _lines(ranking)
    file = LeaderboardFile(
        status=ranking.reply.status,
        track=view.track,
        filters=Filters.of(view),
        seeds=ranking.reply.seeds,
        leaderboard=[row for row in lines if row.standing != "unranked"],
        unranked=[row for row in lines if row.standing == "unranked"],
        entries=ranking.reply.entries,
    )
    return Response(file, headers=attachment(board_name("leaderboard", view), "json"))


@get("/api/leaderboard.csv", opt=documented("downloadLeaderboardCsv", _CSV, *VIEW_PARAMETERS))
async def leaderboard_csv(request: AnyRequest) -> Response[str]:
    """Give the confirmed rows and then every self-reported line, as CSV."""
    view = view_of(request)
    ranking = await board_of(request).rankings.read(view)
    return await _rows_csv("leaderboard", _lines(ranking), view)


@get("/api/entries.csv", opt=documented("downloadEntriesCsv", _CSV, *VIEW_PARAMETERS))
async def entries_csv(request: AnyRequest) -> Response[str]:
    """Give every entry, as CSV."""
    view = view_of(request)
    return await _rows_csv("entries", await board_of(request).every_entry(view), view)


@get("/api/games.json", opt=documented("downloadGames", Games, MODEL))
async def games_json(request: AnyRequest) -> Stream:
    """Give all of a model's games, as JSON."""
    model, pages = await _runs(request)

    async def parts() -> AsyncIterator[bytes]:
        yield b'{"model":%s,"games":[' % msgspec.json.encode(model)
        comma = b""
        async for page in pages:
            yield comma + b",".join(msgspec.json.encode(GameSummary.of(run)) for run in page)
            comma = b","
        yield b"]}"

    return Stream(parts(), media_type=MediaType.JSON, headers=attachment(f"games-{model}", "json"))


@get("/api/games.csv", opt=documented("downloadGamesCsv", _CSV, _ANY_MODEL))
async def games_csv(request: AnyRequest) -> Stream:
    """Give all of a model's games, or all of the board's, as CSV."""
    if _ANY_MODEL.read(request):
        model, pages = await _runs(request)
    else:
        model, pages = "", runs.all_pages(board_of(request).rankings.readers)

    async def parts() -> AsyncIterator[str]:
        yield CSV_BOM + csv_lines([_GAME_COLUMNS])
        async for page in pages:
            yield csv_lines(map(_game_cells, page))

    return Stream(parts(), media_type=_CSV, headers=attachment(f"games-{model}", "csv"))


@get("/api/snapshot", opt=documented("downloadSnapshot", _ZIP, _SNAPSHOT, errors=_SNAPSHOT_ERRORS, ranges=True))
async def download_snapshot(request: AnyRequest) -> Stream:
    """Give a snapshot, as one zip, or the range of it that resumes a download.

    The next piece is fetched only once the reader has taken the last. The length shows if a purge cut it short.
    """
    snapshot = await snapshot_named(request, _SNAPSHOT.read(request))
    etag = f'"{snapshot.sha256}"'
    part = range_asked(request.headers, snapshot.size, etag, has_changed=bool(snapshot.withdrawn))
    headers = {
        "Accept-Ranges": "bytes",
        "Content-Length": str(len(part) if part else snapshot.size),
        "Content-Disposition": f'attachment; filename="anteproof-{snapshot.manifest.name}.zip"',
        "ETag": etag,
        "Cache-Control": "no-cache",
    }
    database = board_of(request).publisher.snapshots
    if part is None:
        return Stream(zip_of(database, snapshot), media_type=_ZIP, headers=headers)
    headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{snapshot.size}"
    return Stream(part_of_zip(database, snapshot, part), status_code=206, media_type=_ZIP, headers=headers)


async def snapshot_named(request: AnyRequest, name: str) -> Snapshot:
    """Find a snapshot, or raise a 404."""
    name = printable(name[:80])
    if (found := await snapshot_store.named(board_of(request).publisher.snapshots, name)) is None:
        raise NotFoundException(f"no snapshot has the name {name!r}; /snapshots lists them")
    return found


def attachment(name: str, extension: str) -> dict[str, str]:
    """Build the header that names a download.

    Only letters, digits and dashes of the name reach the header: in ASCII, and in full as RFC 6266 has it.
    """
    full, plain = (f"anteproof-{_slug(name, flags)}.{extension}" for flags in (re.UNICODE, re.ASCII))
    return {"Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(full)}"}


def _slug(name: str, flags: re.RegexFlag) -> str:
    return "-".join(re.findall(r"\w+", name, flags))[:_MAX_NAME]


async def _runs(request: AnyRequest) -> tuple[str, AsyncIterator[list[StoredRun]]]:
    """Return the model asked for, and its runs page by page.

    The model is looked up before the reply starts, while a fault can still set its status.
    """
    model, database = MODEL.read(request), board_of(request).rankings.readers
    return model, runs.pages(database, await runs.model_ids(database, model))


def _lines(ranking: Ranking) -> list[Row]:
    """Return every line of the page, folded ones included: confirmed, self-reported, and those that cannot rank."""
    return sorted((line.published for line in ranking.lines), key=lambda row: row.standing == "unranked")


async def _rows_csv(kind: str, rows: list[Row], view: View) -> Response[str]:
    seeds = ranked_seeds_of(view.track)
    columns = [name for name in _ROW_COLUMNS if name in seeds or name not in RANKED_SEEDS]
    text = await asyncio.to_thread(lambda: csv_lines([columns, *(_row_cells(row, view) for row in rows)]))
    return Response(CSV_BOM + text, media_type=_CSV, headers=attachment(board_name(kind, view), "csv"))


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    """Write CSV that a spreadsheet opens as plain values."""
    text = io.StringIO()
    csv.writer(text).writerows(map(plain_cell, row) for row in rows)
    return text.getvalue()


def board_name(kind: str, view: View) -> str:
    """Name a file after its kind, track and filters."""
    track = view.track
    filters = {
        "official": view.official_only,
        "community": view.community_only,
        "all": view.all_runs,
        "trusted": view.trusted_only,
    }
    parts = [kind, track.game, track.deck, track.stake, str(track.target_ante), *filter(filters.get, filters)]
    return "-".join(parts).lower()


def _row_cells(row: Row, view: View) -> list[object]:
    fields, why = msgspec.to_builtins(row), row.left_out_why
    return [
        *(fields[name] for name in _PLAIN),
        *(row.interval or (None, None)),
        *(row.rank_range or (None, None)),
        *(why.not_replayed, why.flagged),
        *(row.seed_means.get(seed) for seed in ranked_seeds_of(view.track)),
        *msgspec.structs.astuple(view.track),
        *(fields[name] for name in _OF_ENTRY),
        why.waiting,
        *(fields[name] for name in _OF_SERVING),
        *msgspec.structs.astuple(Filters.of(view)),
        why.withdrawn,
        *(fields[name] for name in _OF_TIERS),
    ]


def _game_cells(run: StoredRun) -> list[object]:
    difference = run.difference and f"{move_name(run.difference.move)}: {run.difference.field}"
    flat = {"flags": " ".join(flag.code for flag in run.flags), "difference": difference, "rules": str(run.rules)}
    fields = msgspec.to_builtins(GameSummary.of(run)) | flat
    fields |= {name: " | ".join(fields[name]) for name in _LISTS}
    return [fields[name] for name in _GAME_COLUMNS]


ROUTES = (leaderboard_json, leaderboard_csv, entries_csv, games_json, games_csv, download_snapshot)
