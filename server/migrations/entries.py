"""The step of migration 7: stored runs get their setups, and look-alike model ids become one."""

from collections.abc import Iterable

from server.migrations.stored_runs import Connection, derived
from shared_scoring.leaderboard.names import model_key, row_name
from shared_scoring.leaderboard.setups import setup_of

_SET_SETUPS = """
    UPDATE runs SET setup = new.setup, setup_label = new.label
    FROM unnest($1::bigint[], $2::text[], $3::text[]) AS new (number, setup, label) WHERE runs.number = new.number
"""
_NAMES = "SELECT number, own_model_id, model_id, effort FROM runs"
_RENAME = "UPDATE runs SET own_model_id = $2, effort = $3 WHERE number = $1"


async def sort_runs(connection: Connection) -> None:
    async for batch in derived(connection, lambda transcript: setup_of(transcript.model, transcript.code_hash)):
        numbers, setups = [number for number, _ in batch], [setup for _, setup in batch]
        await connection.execute(_SET_SETUPS, numbers, [one.id for one in setups], [one.label for one in setups])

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
    """The merges between folded ids. Folding can make a merge needless, or chain two, which the store cannot hold."""
    targets: dict[str, str] = {}
    for alias, target in merges:
        old, new = (targets.get(key, key) for key in (model_key(alias), model_key(target)))
        if old != new:
            targets = {key: new if value == old else value for key, value in targets.items()} | {old: new}
    return targets
