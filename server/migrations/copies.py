"""The step of migration 8: stored long games get their trails, and which run repeats which is settled again."""

from server.migrations.stored_runs import Connection, derived
from shared_scoring.leaderboard.duplicates import trail_of

_SET_TRAILS = """
    UPDATE runs SET trail = new.trail, stem = new.stem, cut_short = new.cut_short AND outcome = 'stuck'
    FROM unnest($1::bigint[], $2::bytea[], $3::integer[], $4::boolean[]) AS new (number, trail, stem, cut_short)
    WHERE runs.number = new.number
"""


async def find_copies(connection: Connection) -> None:
    async for batch in derived(
        connection, lambda transcript: trail_of(transcript, "stuck")
    ):  # The row has the outcome.
        if rows := [(number, *trail) for number, trail in batch if trail]:
            await connection.execute(_SET_TRAILS, *zip(*rows, strict=True))
    await connection.execute("ANALYZE runs")
    await connection.execute("SELECT settle_repeats(array_agg(DISTINCT family_of(trail, run_hash))) FROM runs")
