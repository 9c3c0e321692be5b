"""The steps of migrations that SQL cannot do, since they read every stored transcript.

They call today's rules, so tests/server/db/test_migration_steps.py pins what they give.
"""

import hashlib
from collections.abc import AsyncIterator, Callable, Iterable
from typing import TypeAlias, TypeVar

import asyncpg
import msgspec

from shared_scoring.leaderboard.duplicates import fingerprint_of
from shared_scoring.leaderboard.names import model_key, row_name
from shared_scoring.leaderboard.setups import Setup, is_program, setup_by_build, setup_of
from shared_scoring.protocol.hosted import DealConfig
from shared_scoring.referee.journal import Began
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript
from shared_scoring.transcript.compression import BadCompression, decompress
from shared_scoring.transcript.schema import Transcript

Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record]"
Derived = TypeVar("Derived")

BATCH = 64

_SET_SETUPS = """
    UPDATE runs SET setup = new.setup, setup_label = new.label
    FROM unnest($1::bigint[], $2::text[], $3::text[]) AS new (number, setup, label) WHERE runs.number = new.number
"""
_NAMES = "SELECT number, own_model_id, model_id, effort FROM runs"
_RENAME = "UPDATE runs SET own_model_id = $2, effort = $3 WHERE number = $1"
_SET_FINGERPRINTS = """
    UPDATE runs SET trail = new.trail, stem = new.stem, cut_short = new.cut_short AND outcome = 'stuck'
    FROM unnest($1::bigint[], $2::bytea[], $3::integer[], $4::boolean[]) AS new (number, trail, stem, cut_short)
    WHERE runs.number = new.number
"""
_PROGRAMS = "(own_model_id LIKE 'agent/%' OR own_model_id LIKE 'baseline/%')"
_OPEN_GAMES = "SELECT line, model_id, began FROM hosted_games WHERE status = 'open'"
_MOVE_LINE = "UPDATE hosted_games SET line = $3 WHERE line = $1 AND model_id = $2"


async def derived(
    connection: Connection, derive: Callable[[Transcript], Derived], only: str = "true"
) -> AsyncIterator[list[tuple[int, Derived]]]:
    """Yield batches of run numbers, in the order of arrival, each with what `derive` makes of its transcript.

    `only` is a condition on `runs`. A transcript that cannot be read is passed over, so that the board still starts.
    `server reverify` names it.
    """
    query = f"SELECT run, body FROM transcripts JOIN runs ON number = run WHERE run > $1 AND {only} ORDER BY 1 LIMIT $2"
    last = -(2**63)
    while found := await connection.fetch(query, last, BATCH):
        last = found[-1]["run"]
        yield [(number, derive(transcript)) for number, body in found if (transcript := _read(body))]


def _read(compressed: bytes) -> Transcript | None:
    try:
        return decode_transcript(decompress(compressed, "zstd"))
    except (MalformedTranscript, BadCompression):
        return None


async def _set_setups(connection: Connection, batch: list[tuple[int, Setup]]) -> None:
    numbers, setups = [number for number, _ in batch], [setup for _, setup in batch]
    await connection.execute(_SET_SETUPS, numbers, [one.id for one in setups], [one.label for one in setups])


async def add_setups(connection: Connection) -> None:
    """Give stored runs their setups, and make look-alike model ids one. This is the step of migration 7."""
    async for batch in derived(connection, lambda sent: setup_by_build(sent.model, sent.code_hash)):
        await _set_setups(connection, batch)

    merges = refolded(map(tuple, await connection.fetch("SELECT alias, model_id FROM model_aliases ORDER BY alias")))
    await connection.execute("DELETE FROM model_aliases")
    await connection.executemany("INSERT INTO model_aliases VALUES ($1, $2)", merges.items())

    last = -(2**63)
    while found := await connection.fetch(f"{_NAMES} WHERE number > $1 ORDER BY number LIMIT 1000", last):
        last = found[-1]["number"]
        for number, own, shown, effort in found:
            key = model_key(own)
            if (key, merges.get(key, key), row_name(effort)) != (own, shown, effort):
                await connection.execute(_RENAME, number, key, row_name(effort))


def refolded(merges: Iterable[tuple[str, ...]]) -> dict[str, str]:
    """Return the merges between folded ids. Folding can make one needless or chain two, which the store cannot hold."""
    targets: dict[str, str] = {}
    for alias, target in merges:
        old, new = (targets.get(key, key) for key in (model_key(alias), model_key(target)))
        if old != new:
            targets = {key: new if value == old else value for key, value in targets.items()} | {old: new}
    return targets


async def add_fingerprints(connection: Connection) -> None:
    """Give stored runs their fingerprints, and find their near-duplicates again. This is the step of migration 8."""
    # The outcome is in the row, so the query corrects "stuck".
    async for batch in derived(connection, lambda transcript: fingerprint_of(transcript, "stuck")):
        if rows := [(number, *fingerprint) for number, fingerprint in batch if fingerprint]:
            await connection.execute(_SET_FINGERPRINTS, *zip(*rows, strict=True))
    await connection.execute("ANALYZE runs")
    await connection.execute("SELECT settle_repeats(array_agg(DISTINCT family_of(trail, run_hash))) FROM runs")


async def join_program_entries(connection: Connection) -> None:
    """Give baselines' and agents' runs the setup that no build changes. This is the step of migration 15.

    An open hosted game moves too, with the games that wait for it, so that it still holds back its entry's later ones.
    """
    async for batch in derived(connection, lambda sent: setup_of(sent.model, sent.code_hash), _PROGRAMS):
        await _set_setups(connection, batch)
    for line, model_id, compressed in await connection.fetch(_OPEN_GAMES):
        began = msgspec.json.decode(decompress(compressed, "zstd"), type=Began)
        if is_program(began.model):
            asked = msgspec.convert(msgspec.to_builtins(began.config), DealConfig)
            entry = asked, "", setup_of(began.model, began.build.code_hash).id
            await connection.execute(_MOVE_LINE, line, model_id, hashlib.sha256(msgspec.json.encode(entry)).digest())
    await connection.execute(
        "SELECT settle_line(line, min(number)) FROM hosted_games WHERE status = 'open' GROUP BY line"
    )
