"""The maintainers' acts. Each is one transaction with its entry in the log."""

import asyncio
from collections.abc import Sequence
from typing import Literal, NamedTuple

from server.db.pool import Database
from server.errors import BadRequest
from server.live import store as events
from server.runs import log, purged_names
from server.runs.purged_names import PurgedGame
from server.runs.quarantine import digest_of
from server.runs.records import ANONYMOUS_ID
from server.runs.store import (
    duplicate_groups_of_run,
    duplicate_groups_of_submitter,
    folded_handle,
    recompute_duplicates,
)
from server.runs.transcripts import decompress
from server.snapshots import writing

_MARKS = {
    # A run that was hidden with its entry is from then on hidden, or shown, by itself.
    "hidden": """
        UPDATE runs SET hidden = $2, hidden_with = NULL WHERE id = $1 AND (hidden <> $2 OR hidden_with IS NOT NULL)
        RETURNING id
    """,
    "vouched": "UPDATE runs SET vouched = $2 WHERE id = $1 AND vouched <> $2 RETURNING id",
}
_PURGE_RUN = """
    DELETE FROM runs WHERE id = $1 RETURNING client_game_id, model_id, submitter_id, own_model_id, model_name, handle
"""
_PURGE_UNFINISHED = """
    DELETE FROM hosted_games WHERE id = $1 AND status <> 'ended' RETURNING line, number, submitter_id, model_id
"""
# A pseudonym comes first, since anyone can choose another's as their handle.
_SUBMITTER = """
    SELECT id, pseudonym FROM submitters WHERE pseudonym = $1
    UNION ALL SELECT id, pseudonym FROM submitters JOIN handles ON submitter_id = id
    WHERE folded = $2 AND NOT EXISTS (SELECT FROM submitters WHERE pseudonym = $1)
"""
_QUARANTINED_COPIES = """
    DELETE FROM quarantine WHERE digest = ANY($1) OR (client_game_id = $2 AND submitter_id IN ($3, 0)) RETURNING 1
"""
# With their original gone, the next `server reverify` would publish these.
_HIDE_DUPLICATES = """
    UPDATE runs SET hidden = true, hidden_with = NULL
    WHERE same_game_as = $1 AND (NOT hidden OR hidden_with IS NOT NULL) RETURNING id, set_aside
"""
_FORGET_ROW = """
    DELETE FROM row_versions AS row WHERE model_id = ANY($1) AND NOT EXISTS (
        SELECT FROM runs WHERE (runs.game, runs.deck, runs.stake, runs.target_ante, runs.model_id)
            = (row.game, row.deck, row.stake, row.target_ante, row.model_id)
    )
"""


class Purged(NamedTuple):
    """What a purge removed or changed besides the run itself."""

    quarantined: int
    events: int
    freed: int
    hidden: list[str]
    warnings: list[str]  # of what remains
    snapshots: Sequence[str] = ()  # the names of those that held it


async def describe_run(database: Database, run_id: str) -> str:
    """Describe a run, or raise BadRequest. A client's own game id will not do, since anyone can reuse one."""
    if found := await database.fetch("SELECT model_name, seed, score FROM runs WHERE id = $1", run_id):
        return "{} on {}, scoring {:g}".format(*found[0])
    if unfinished := await describe_unfinished(database, run_id):
        raise BadRequest(f"{run_id} is {unfinished}, and has no run; it can be purged, or its submitter blocked")
    called = await database.fetch("SELECT id FROM runs WHERE client_game_id = $1 ORDER BY number LIMIT 5", run_id)
    hint = f"; it is the client's name for {', '.join(row[0] for row in called)}" if called else ""
    raise BadRequest(f"no run has the id {run_id!r}{hint}")


async def mark_run(
    database: Database, run_id: str, mark: Literal["hidden", "vouched"], value: bool, act: str, reason: str
) -> bool:
    """Set or clear a run's mark, and return whether that changed it."""
    async with log.acting(database) as transaction:
        await describe_run(transaction, run_id)
        if changed := bool(await transaction.fetch(_MARKS[mark], run_id, value)):
            await recompute_duplicates(transaction, await duplicate_groups_of_run(transaction, run_id))
            await log.add(transaction, act, run_id, reason)
            await events.moderate(transaction)
        return changed


async def why_unseen(database: Database, run_id: str) -> list[str]:
    """List what keeps a run off the board."""
    query = """
        SELECT CASE WHEN hidden THEN 'it is hidden' END, CASE WHEN blocked THEN 'its submitter is blocked' END,
            'it is set aside: ' || set_aside
        FROM runs JOIN submitters ON submitters.id = submitter_id WHERE runs.id = $1
    """
    return [cause for row in await database.fetch(query, run_id) for cause in row if cause]


async def mark_submitter(
    database: Database, name: str, mark: Literal["blocked", "trusted"], value: bool, act: str, reason: str
) -> tuple[str, bool]:
    """Set or clear the mark of a submitter, named by pseudonym or handle. Return the pseudonym, and if it changed."""
    async with log.acting(database) as transaction:
        found = await transaction.fetch(_SUBMITTER, name, folded_handle(name))
        if not found:
            raise BadRequest(
                f"no submitter has the pseudonym or owns the handle {name!r}; see `server list submitters`"
            )
        submitter_id, pseudonym = found[0]
        if submitter_id == ANONYMOUS_ID and mark == "trusted" and value:
            raise BadRequest("the anonymous submitter is everyone without a key, so it cannot be trusted")
        query = f"UPDATE submitters SET {mark} = $2 WHERE id = $1 AND {mark} <> $2 RETURNING id"
        if changed := bool(await transaction.fetch(query, submitter_id, value)):
            await recompute_duplicates(transaction, await duplicate_groups_of_submitter(transaction, submitter_id))
            await log.add(transaction, act, pseudonym, reason)
            await events.moderate(transaction)
        return pseudonym, changed


async def merge(database: Database, alias: str, model_id: str, reason: str) -> int | None:
    """Merge one model id into another. Return the number of runs moved, or None if the two are merged already."""
    if alias == model_id:
        raise BadRequest("a model cannot be merged into itself")
    async with log.acting(database) as transaction:
        merged = {row[0]: row[1] for row in await transaction.fetch("SELECT alias, model_id FROM model_aliases")}
        if merged.get(alias) == model_id:
            return None
        if alias in merged:
            raise BadRequest(f"{alias!r} is merged into {merged[alias]!r}; unmerge it first")
        if model_id in merged:
            raise BadRequest(f"{model_id!r} is itself merged into {merged[model_id]!r}; merges cannot be chained")
        if others := [repr(other) for other, target in merged.items() if target == alias]:
            raise BadRequest(f"merges cannot be chained; first unmerge {', '.join(others)} from {alias!r}")
        for name in (alias, model_id):
            if not await transaction.fetch("SELECT FROM runs WHERE model_id = $1 LIMIT 1", name):
                raise BadRequest(f"no run has the model id {name!r}")
        await transaction.fetch("INSERT INTO model_aliases VALUES ($1, $2)", alias, model_id)
        await log.add(transaction, "merge", alias, reason, f"into {model_id}")
        return await _realign(transaction, alias, alias)


async def unmerge(database: Database, alias: str, reason: str) -> int | None:
    """Undo a merge. Return the number of runs moved, or None if the id was not merged."""
    async with log.acting(database) as transaction:
        if found := await transaction.fetch("DELETE FROM model_aliases WHERE alias = $1 RETURNING model_id", alias):
            await log.add(transaction, "unmerge", alias, reason, f"from {found[0][0]}")
            return await _realign(transaction, alias, found[0][0])
        if not await transaction.fetch("SELECT FROM runs WHERE model_id = $1 LIMIT 1", alias):
            raise BadRequest(f"no run has the model id {alias!r}")
        return None


async def _realign(database: Database, alias: str, under: str) -> int:
    query = "UPDATE runs SET own_model_id = own_model_id WHERE model_id = $2 AND own_model_id = $1 RETURNING 1"
    return len(await database.fetch(query, alias, under))


async def purge(database: Database, run_id: str, reason: str) -> Purged:
    """Delete a run for good. Snapshots come first: they are slow to rewrite, and submissions wait only afterwards."""
    async with writing.changing(database) as transaction:
        snapshots = await writing.withdraw(transaction, run_id)
        return (await _delete_run(transaction, run_id, reason))._replace(snapshots=snapshots)


async def describe_unfinished(database: Database, game_id: str) -> str | None:
    """Describe an open or void hosted game, or return None if the id names none."""
    query = "SELECT model_id, status FROM hosted_games WHERE id = $1 AND status <> 'ended'"
    found = await database.fetch(query, game_id)
    return "a hosted game by {} that is {}".format(*found[0]) if found else None


async def purge_unfinished(database: Database, game_id: str, reason: str) -> list[str]:
    """Delete an open or void hosted game, and warn of what remains. An ended one goes with its run."""
    async with log.acting(database) as transaction:
        if not (found := await transaction.fetch(_PURGE_UNFINISHED, game_id)):
            raise BadRequest(f"{game_id} has just ended; run the command again for its run's id")
        line, number, submitter_id, model_id = found[0]
        await transaction.fetch("SELECT settle_line($1, $2)", line, number)
        await events.purge(transaction, game_id)
        await log.add(transaction, "purge", game_id, reason, "a hosted game that had not ended")
        return await purged_names.erase(transaction, PurgedGame(game_id, submitter_id, model_id), reason)


async def _delete_run(database: Database, run_id: str, reason: str) -> Purged:
    stored = await database.fetch("SELECT body FROM transcripts JOIN runs ON run = number WHERE id = $1", run_id)
    digests = await asyncio.to_thread(lambda: [digest_of(decompress(row[0])) for row in stored])
    async with log.acting(database) as transaction:
        await describe_run(transaction, run_id)
        groups = await duplicate_groups_of_run(transaction, run_id)
        played_again = await events.duplicates_of(transaction, run_id)
        game_id, model_id, submitter_id, *names = (await transaction.fetch(_PURGE_RUN, run_id))[0]
        refused = await transaction.fetch(_QUARANTINED_COPIES, digests, game_id, submitter_id)
        freed = await recompute_duplicates(transaction, groups)
        await log.add(transaction, "purge", run_id, reason)
        anothers = await transaction.fetch("SELECT FROM hosted_games WHERE id = $1", game_id)
        removed = await events.purge(transaction, *played_again, *([] if anothers else [game_id]))
        hidden = await transaction.fetch(_HIDE_DUPLICATES, run_id)
        for duplicate, why in hidden:
            await log.add(transaction, "hide", duplicate, reason, why)
        await events.moderate(transaction)
        warnings = await purged_names.erase(transaction, PurgedGame(run_id, submitter_id, *names), reason)
        await transaction.fetch(_FORGET_ROW, [model_id, names[0]])
        for (check_id,) in await transaction.fetch("SELECT id FROM spot_checks WHERE $1 = ANY(games)", run_id):
            warnings.append(f"Spot check {check_id} keeps the checker's answers in this game, and so do its snapshots.")
        return Purged(len(refused), removed, freed, [row[0] for row in hidden], warnings)
