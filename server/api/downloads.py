"""The leaderboard and a model's runs, as files."""

import re
from collections.abc import AsyncIterator
from urllib.parse import quote

import msgspec
from litestar import MediaType, Response, get
from litestar.response import Stream

from server.api.replies import GameSummary
from server.api.spreadsheet import BOM, csv_lines
from server.http.context import AnyRequest, board_of, query_of
from server.leaderboard.rows import Leaderboard, LeftOut, Row
from server.store import exports
from server.store.records import StoredRun
from server.store.runs import model_ids
from shared_scoring.ranking import RANKED_SEEDS
from shared_scoring.verdict import Track

_CSV = "text/csv"
_MAX_NAME = 60

# A row's columns are its JSON fields, with those that hold several values spread out after the rest.
_NESTED = ("interval", "rankRange", "leftOutWhy", "seedMeans")
_PLAIN = [name for name in Row.__struct_encode_fields__ if name not in _NESTED]
_ROW_COLUMNS = [
    *_PLAIN,
    *("intervalLow", "intervalHigh", "rankBest", "rankWorst"),
    *(f"leftOut{name[0].upper()}{name[1:]}" for name in LeftOut.__struct_encode_fields__),
    *RANKED_SEEDS,
    *Track.__struct_encode_fields__,
]


@get("/api/leaderboard.json")
async def leaderboard_json(request: AnyRequest) -> Response[Leaderboard]:
    view = query_of(request).view()
    return Response(await board_of(request).leaderboard(view), headers=attachment(_board_name(view.track), "json"))


@get("/api/leaderboard.csv")
async def leaderboard_csv(request: AnyRequest) -> Response[str]:
    view = query_of(request).view()
    rows = [_row_cells(row, view.track) for row in await board_of(request).every_row(view)]
    headers = attachment(_board_name(view.track), "csv")
    return Response(BOM + csv_lines([_ROW_COLUMNS, *rows]), media_type=_CSV, headers=headers)


@get("/api/games.json")
async def games_json(request: AnyRequest) -> Stream:
    model, pages = await _runs(request)

    async def parts() -> AsyncIterator[bytes]:
        yield b'{"model":%s,"games":[' % msgspec.json.encode(model)
        comma = b""
        async for page in pages:
            yield comma + b",".join(msgspec.json.encode(GameSummary.of(run)) for run in page)
            comma = b","
        yield b"]}"

    return Stream(parts(), media_type=MediaType.JSON, headers=attachment(f"games-{model}", "json"))


@get("/api/games.csv")
async def games_csv(request: AnyRequest) -> Stream:
    model, pages = await _runs(request)

    async def parts() -> AsyncIterator[str]:
        yield BOM + csv_lines([GameSummary.__struct_encode_fields__])
        async for page in pages:
            yield csv_lines(map(_game_cells, page))

    return Stream(parts(), media_type=_CSV, headers=attachment(f"games-{model}", "csv"))


def attachment(name: str, extension: str) -> dict[str, str]:
    """Only letters, digits and dashes of the name reach the header: in ASCII, and in full as RFC 6266 has it."""
    full, plain = (f"anteproof-{_slug(name, flags)}.{extension}" for flags in (re.UNICODE, re.ASCII))
    return {"Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(full)}"}


def _slug(name: str, flags: re.RegexFlag) -> str:
    return "-".join(re.findall(r"\w+", name, flags))[:_MAX_NAME]


async def _runs(request: AnyRequest) -> tuple[str, AsyncIterator[list[StoredRun]]]:
    """The model is looked up before the reply starts, while a fault can still set its status."""
    model, database = query_of(request).text("model"), board_of(request).database
    return model, exports.pages(database, await model_ids(database, model))


def _board_name(track: Track) -> str:
    return f"leaderboard-{track.game}-{track.deck}-{track.stake}-{track.target_ante}".lower()


def _row_cells(row: Row, track: Track) -> list[object]:
    fields = msgspec.to_builtins(row)
    return [
        *(fields[name] for name in _PLAIN),
        *(row.interval or (None, None)),
        *(row.rank_range or (None, None)),
        *msgspec.structs.astuple(row.left_out_why),
        *(row.seed_means.get(seed) for seed in RANKED_SEEDS),
        *msgspec.structs.astuple(track),
    ]


def _game_cells(run: StoredRun) -> list[object]:
    difference = run.difference and f"move {run.difference.move}: {run.difference.field}"
    flat = {"flags": " ".join(flag.code for flag in run.flags), "difference": difference, "rules": str(run.rules)}
    return list((msgspec.structs.asdict(GameSummary.of(run)) | flat).values())


ROUTES = (leaderboard_json, leaderboard_csv, games_json, games_csv)
