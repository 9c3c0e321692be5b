"""Working a spot check's result out again from the board's own games, in other processes and one game at a time."""

import msgspec

from server.db.pool import Database
from server.process_pool import ProcessPool
from server.runs import transcripts
from server.runs.public.publisher import Withdrawn
from server.runs.redaction import redact_json
from shared_scoring.spot_check import AskedPosition, CheckResult, MeasuredPosition, SpotCheck, conclude, measure_game
from shared_scoring.transcript.codec import parse_transcript, readable_json
from shared_scoring.transcript.schema import Model


class _Played(msgspec.Struct):
    model: Model


async def work_out(database: Database, processes: ProcessPool, check: SpotCheck) -> CheckResult:
    """Return what the check's answers show. It raises BadCheck, or Withdrawn if a game leaves the board meanwhile."""
    measured = []
    for run_id, asked in check.by_game().items():
        measured += await processes.run(_measure, await _stored(database, run_id), asked)
    return await processes.run(conclude, check, measured)


async def player_of(database: Database, processes: ProcessPool, run_id: str) -> Model:
    """Return a run's player, as its public transcript gives it."""
    return await processes.run(_player, await _stored(database, run_id))


async def _stored(database: Database, run_id: str) -> bytes:
    number = await transcripts.number_of(database, run_id)
    if number is None or (compressed := await transcripts.compressed(database, number)) is None:
        raise Withdrawn
    return compressed


def _measure(compressed: bytes, asked: list[AskedPosition]) -> list[MeasuredPosition]:
    """Measure positions in the redacted game, which is the one that a checker and an auditor have."""
    return measure_game(parse_transcript(redact_json(transcripts.decompress(compressed))), asked)


def _player(compressed: bytes) -> Model:
    played = msgspec.json.decode(readable_json(transcripts.decompress(compressed)), type=_Played)
    return msgspec.json.decode(redact_json(msgspec.json.encode(played)), type=_Played).model
