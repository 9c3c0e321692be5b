"""Reading every stored run for a migration's step, in bounded memory."""

from collections.abc import AsyncIterator, Callable
from typing import TypeAlias, TypeVar

import asyncpg

from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript
from shared_scoring.transcript.compression import BadCompression, decompress
from shared_scoring.transcript.schema import Transcript

Connection: TypeAlias = "asyncpg.Connection[asyncpg.Record]"
Derived = TypeVar("Derived")

BATCH = 64


async def derived(
    connection: Connection, derive: Callable[[Transcript], Derived]
) -> AsyncIterator[list[tuple[int, Derived]]]:
    """Batches of run numbers, in the order of arrival, each with what `derive` makes of its transcript.

    A transcript that cannot be read is passed over, so that the board still starts. `server reverify` names it.
    """
    query, last = "SELECT run, body FROM transcripts WHERE run > $1 ORDER BY run LIMIT $2", -(2**63)
    while found := await connection.fetch(query, last, BATCH):
        last = found[-1]["run"]
        yield [(number, derive(transcript)) for number, packed in found if (transcript := _read(packed))]


def _read(packed: bytes) -> Transcript | None:
    try:
        return decode_transcript(decompress(packed, "zstd"))
    except (MalformedTranscript, BadCompression):
        return None
