"""Storing and finding runs, their submitters and their duplicates."""

from collections.abc import AsyncIterator, Iterable
from math import inf
from typing import Any, NamedTuple

import asyncpg
import msgspec

from server.db.pool import Database
from server.runs.records import ANONYMOUS_ID, StoredRun, Submitter, VerifiedRun
from shared_scoring.leaderboard.duplicates import MoveFingerprint, repeat_flag
from shared_scoring.leaderboard.names import folded, row_name
from shared_scoring.verdict import Difference, Flag, RulesMet

COLUMNS = ", ".join(StoredRun.__struct_fields__)
FINGERPRINT_COLUMNS = ("trail", "stem", "cut_short")
PAGE = 500
_LAST_NUMBER = 2**63 - 1

_BOARDS_OWN = ("id", "submitter", "trusted", "vouched", "repeats", "withdrawn")
_FIELDS = [name for name in StoredRun.__struct_fields__ if name not in _BOARDS_OWN]
_JSON = ("flags", "rules", "difference")
_ARRAYS = ("served_models", "served_providers", "served_fingerprints")

_VALUES = [
    f"CASE WHEN NOT handle_taken THEN ${place}::text END" if name == "handle" else f"${place}"
    for place, name in enumerate(_FIELDS, 11)
]

# One statement, so one transaction and one round trip. A copy that races the first waits for it, then adds nothing.
_ADD = f"""
    WITH arrival AS (SELECT * FROM arrive($1, $2, $3, $4, $5, $6, $7, $8)),
    run AS (
        INSERT INTO runs (id, submitter_id, repeats, trail, stem, cut_short, {", ".join(_FIELDS)})
        SELECT new_id, sender, repeated, $7, $8, $9, {", ".join(_VALUES)}
        FROM arrival WHERE earlier IS NULL AND NOT barred
        RETURNING number, official, game, deck, stake, target_ante, model_id, effort, setup
    ),
    transcript AS (INSERT INTO transcripts (run, body) SELECT number, $10 FROM run)
    SELECT *, (SELECT official FROM run), EXISTS (
        SELECT FROM run WHERE is_new_entry(game, deck, stake, target_ante, model_id, effort, setup, sender)
    ) FROM arrival
"""

_DUPLICATES = """
    SELECT (
        SELECT id FROM runs WHERE run_hash = $2 OR id = $1
        ORDER BY run_hash <> $2, NOT EXISTS (SELECT FROM shown_runs WHERE number = runs.number), number LIMIT 1
    ), original_of(9223372036854775807, false, $2, $3, $4)
"""

# An id exactly as the board gives it comes first, since links use it. Any other spelling may be a name, too.
_MODEL = """
    SELECT model_id FROM (
        (
            SELECT model_id, $1 = $2 AS exact, number AS first FROM shown_runs
            WHERE model_id = coalesce((SELECT model_id FROM model_aliases WHERE alias = $1), $1) ORDER BY number LIMIT 1
        )
        UNION ALL (SELECT model_id, false, number FROM shown_runs WHERE model_name = $2 ORDER BY number LIMIT 1)
    ) AS matches
    ORDER BY exact DESC, first LIMIT 1
"""
_AFTER = f"""
    SELECT {COLUMNS} FROM shown_runs
    WHERE model_id = ANY($1) AND (ts, number) < ($2, coalesce((SELECT number FROM runs WHERE id = $3), 0))
    ORDER BY ts DESC, number DESC LIMIT $4
"""
_BEFORE = f"SELECT number, {COLUMNS} FROM shown_runs WHERE number < $1 ORDER BY number DESC LIMIT $2"
_GROUPS = "SELECT DISTINCT family_of(trail, run_hash) FROM runs"


class KnownSubmitter(NamedTuple):
    id: int
    blocked: bool


class InsertResult(NamedTuple):
    """What became of a run. It was stored unless its submitter is `blocked` or it has an `earlier` id."""

    submitter_id: int | None  # None for a new key that sent nothing new
    pseudonym: str
    blocked: bool
    earlier: str | None
    handle_taken: bool
    repeats: str | None
    run_id: str | None  # as stored, which is not its usual id if an exact copy has that
    official: bool | None  # None unless it was stored
    new_entry: bool  # whether it is its submitter's first run of that track, model, effort and setup


async def add(database: Database, admitted: VerifiedRun, submitter: Submitter | int) -> InsertResult:
    """Store a run with its bytes, its submitter and its handle, or nothing. One given by id may even be blocked."""
    _, run, compressed, fingerprint = admitted
    handle = folded_handle(run.handle)
    values = columns_of(run)
    who = (submitter, None, None) if isinstance(submitter, int) else (None, submitter.key_hash, submitter.pseudonym)
    moves = fingerprint_columns(fingerprint).values()
    arguments = (run.id, run.run_hash, *who, handle, *moves, compressed, *(values[name] for name in _FIELDS))
    return InsertResult(*(await database.fetch(_ADD, *arguments))[0])


async def find_duplicates(database: Database, admitted: VerifiedRun) -> tuple[str | None, str | None]:
    """Return the id under which a run is stored already, or else that of the run which it would repeat."""
    run, moves = admitted.run, fingerprint_columns(admitted.fingerprint)
    stored, repeats = (await database.fetch(_DUPLICATES, run.id, run.run_hash, moves["trail"], moves["stem"]))[0]
    return (stored, None) if stored else (None, repeats)


async def find(database: Database, game_id: str) -> StoredRun | None:
    """Find the run with this id, or else the earliest that its client called so: no later client can shadow it."""
    # A hosted game's id is on Live before its run is stored, so a stranger's run could bear it first.
    called = f"SELECT {COLUMNS} FROM shown_runs WHERE client_game_id = $1 ORDER BY game <> 'hosted', number LIMIT 1"
    found = await database.fetch(f"SELECT {COLUMNS} FROM shown_runs WHERE id = $1", game_id)
    found = found or await database.fetch(called, game_id)
    return read_run(found[0]) if found else None


async def is_set_aside(database: Database, run_id: str) -> bool:
    return bool(await database.fetch("SELECT FROM runs WHERE id = $1 AND set_aside IS NOT NULL", run_id))


async def model_ids(database: Database, model: str) -> list[str]:
    """Resolve a model's id, an id merged into it, or a name that runs were sent under, to at most one id.

    A name means the first model to have answered to it, so that no later run can take a name over.
    """
    return [row["model_id"] for row in await database.fetch(_MODEL, row_name(model), model.strip())]


async def runs_of(database: Database, model: str, limit: int, offset: int) -> list[StoredRun]:
    """List a model's runs, newest first."""
    found = await database.fetch(
        f"SELECT {COLUMNS} FROM shown_runs WHERE model_id = ANY($1) ORDER BY ts DESC, number DESC LIMIT $2 OFFSET $3",
        await model_ids(database, model),
        limit,
        offset,
    )
    return [read_run(row) for row in found]


def columns_of(run: StoredRun) -> dict[str, Any]:
    """Return a run's values as the database takes them, by column."""
    values = msgspec.structs.asdict(run)
    values |= {name: list(values[name]) for name in _ARRAYS}  # as they are read, so that `reverify` sees no change
    return values | {name: msgspec.json.encode(values[name]).decode() for name in _JSON if values[name] is not None}


def read_run(row: asyncpg.Record) -> StoredRun:
    """Make a run from a row that holds `COLUMNS`."""
    values: dict[str, Any] = {name: row[name] for name in StoredRun.__struct_fields__}
    values |= {name: tuple(row[name]) for name in _ARRAYS}
    values["flags"] = msgspec.json.decode(row["flags"], type=tuple[Flag, ...])
    if row["repeats"]:  # not among the stored flags, which are the verifier's alone
        values["flags"] += (repeat_flag(row["repeats"]),)
    values["difference"] = row["difference"] and msgspec.json.decode(row["difference"], type=Difference)
    values["rules"] = msgspec.json.decode(row["rules"], type=RulesMet)
    return StoredRun(**values)


async def pages(database: Database, ids: list[str]) -> AsyncIterator[list[StoredRun]]:
    """Yield all the runs of these models, newest first, holding no connection between pages.

    A page starts after the last run seen, so runs that arrive meanwhile cause none to be given twice.
    """
    last = (inf, "")
    while found := await database.fetch(_AFTER, ids, *last, PAGE):
        last = found[-1]["ts"], found[-1]["id"]
        yield [read_run(row) for row in found]


async def all_pages(database: Database) -> AsyncIterator[list[StoredRun]]:
    """Yield every public run, from the last to arrive back to the first, holding no connection between pages."""
    before = _LAST_NUMBER
    while found := await database.fetch(_BEFORE, before, PAGE):
        before = found[-1]["number"]
        yield [read_run(row) for row in found]


async def find_submitter(database: Database, submitter: Submitter) -> KnownSubmitter | None:
    """Return a submitter's row, or None for a key that has no run here yet."""
    column, value = ("key_hash", submitter.key_hash) if submitter.key_hash else ("id", ANONYMOUS_ID)
    found = await database.fetch(f"SELECT id, blocked FROM submitters WHERE {column} = $1", value)
    return KnownSubmitter(*found[0]) if found else None


def folded_handle(handle: str | None) -> str | None:
    """Return the form in which a handle is owned, so that no look-alike can be another's."""
    return folded(handle or "") or None


def fingerprint_columns(fingerprint: MoveFingerprint | None) -> dict[str, Any]:
    return dict(zip(FINGERPRINT_COLUMNS, fingerprint or (None, None, None), strict=True))


async def duplicate_groups_of_run(database: Database, run_id: str) -> list[str]:
    """Return the run's own group of near-duplicates, and those of the runs that repeat it."""
    return [row[0] for row in await database.fetch(f"{_GROUPS} WHERE id = $1 OR repeats = $1", run_id)]


async def duplicate_groups_of_submitter(database: Database, submitter_id: int) -> list[str]:
    return [row[0] for row in await database.fetch(f"{_GROUPS} WHERE submitter_id = $1", submitter_id)]


async def recompute_duplicates(database: Database, groups: Iterable[str]) -> int:
    """Work out again which runs of these groups repeat which, and return how many no longer repeat any.

    The rule is the SQL function `original_of`. Call this within `log.acting`, so that no run arrives meanwhile.
    """
    freed: int = (await database.fetch("SELECT settle_repeats($1)", [*groups]))[0][0]
    return freed
