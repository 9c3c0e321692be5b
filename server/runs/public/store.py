"""Games as the public reads them, in PostgreSQL."""

from server.db.pool import Database

_ADD = """
    WITH outdated AS (DELETE FROM published WHERE run = $1 AND edition <> $2),
    added AS (
        INSERT INTO published SELECT run, $2, $3 FROM transcripts WHERE run = $1 FOR KEY SHARE
        ON CONFLICT DO NOTHING RETURNING run
    )
    INSERT INTO published_pieces
    SELECT run, $2, place - 1, body FROM added, unnest($4::bytea[]) WITH ORDINALITY AS piece (body, place)
"""


async def add(database: Database, number: int, edition: str, contents: bytes, pieces: list[bytes]) -> None:
    """Does nothing if the run is gone, or another server was quicker."""
    await database.fetch(_ADD, number, edition, contents, pieces)


async def contents(database: Database, number: int, edition: str) -> bytes | None:
    found = await database.fetch("SELECT contents FROM published WHERE run = $1 AND edition = $2", number, edition)
    return bytes(found[0][0]) if found else None


async def piece(database: Database, number: int, edition: str, place: int) -> bytes | None:
    query = "SELECT body FROM published_pieces WHERE run = $1 AND edition = $2 AND place = $3"
    found = await database.fetch(query, number, edition, place)
    return bytes(found[0][0]) if found else None
