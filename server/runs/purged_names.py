"""Takes a purged game's names off the rest of the board, and says where any remain.

A model's name or a handle may be the very thing that was private, so each goes with the last game that bears it.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from server.db.pool import Database
from server.runs import log
from server.runs.store import folded_handle
from shared_scoring.text.formatting import counted

_BEARERS = """
    SELECT (SELECT count(*) FROM runs WHERE own_model_id = $1),
        (SELECT count(*) FROM hosted_games WHERE model_id = $1 AND status <> 'ended')
"""
_UNMERGE = "DELETE FROM model_aliases WHERE $1 IN (alias, model_id) RETURNING alias"
_GIVE_BACK = "UPDATE runs SET own_model_id = own_model_id WHERE model_id = $1"
# The details are those of `merge`, `unmerge`, `lead` and `unlead`.
_ERASE_MODEL = """
    WITH named AS (
        SELECT id, act IN ('merge', 'unmerge') AND subject = $1 AS in_subject,
            detail IN ('into ' || $1, 'from ' || $1, 'the row of ' || $1) AS in_detail
        FROM log WHERE act IN ('merge', 'unmerge', 'lead', 'unlead')
    )
    UPDATE log SET subject = CASE WHEN in_subject THEN $2 ELSE subject END,
        detail = CASE WHEN in_detail THEN left(detail, -length($1)) || $2 ELSE detail END
    FROM named WHERE log.id = named.id AND (in_subject OR in_detail) RETURNING log.id
"""
_ERASE_WITHDRAWALS = """
    UPDATE log SET reason = $2 FROM submitters
    WHERE submitters.id = $1 AND act = 'withdraw' AND split_part(detail, ' ', 1) = pseudonym
        AND NOT EXISTS (SELECT FROM runs WHERE submitter_id = $1 AND withdrawn)
        AND NOT EXISTS (SELECT FROM hosted_games WHERE submitter_id = $1 AND withdrawn)
"""
_ABOUT = """
    SELECT id, reason FROM log WHERE id = ANY($1) OR subject = $2 OR (
        SELECT pseudonym FROM submitters WHERE id = $3
    ) = CASE WHEN act = 'withdraw' THEN split_part(detail, ' ', 1) ELSE subject END
"""


class PurgedGame(NamedTuple):
    """A game that has just been deleted. One that had not ended has no model name or handle here."""

    id: str
    submitter_id: int
    model_id: str  # its own, whatever that was merged into
    model_name: str | None = None
    handle: str | None = None


async def erase(database: Database, game: PurgedGame, reason: str) -> list[str]:
    """Erase the names that no other game bears, and return a sentence for each thing that a maintainer must know.

    Only the log's entries about this game, its model or its submitter are rewritten. Anyone can call a model by a
    common word, which must not cost other entries that word.
    """
    names, entries, notes = [], [], []
    runs, unfinished = (await database.fetch(_BEARERS, game.model_id))[0]
    if runs or unfinished:
        notes.append(f"The model id {game.model_id} stays on {counted(runs + unfinished, 'other game')}.")
    else:
        names.append(game.model_id)
        notes += await _undo_merges(database, game.model_id, reason)
        entries = [row[0] for row in await database.fetch(_ERASE_MODEL, game.model_id, log.PURGED)]
    if game.model_name and not await database.fetch("SELECT FROM runs WHERE model_name = $1 LIMIT 1", game.model_name):
        names.append(game.model_name)
    borne = await _release_handles(database, game.submitter_id)
    if folded_handle(game.handle) in borne:
        notes.append(f"The handle {game.handle} stays on its submitter's other runs.")
    elif game.handle:
        names.append(game.handle)
    await database.fetch(_ERASE_WITHDRAWALS, game.submitter_id, log.PURGED)
    if names:
        for entry_id, words in await database.fetch(_ABOUT, entries, game.id, game.submitter_id):
            erased = _any_of(names).sub(log.PURGED, words)
            await database.fetch("UPDATE log SET reason = $2 WHERE id = $1", entry_id, erased)
    return notes + await _mentions(database, {game.model_id, *names})


async def _undo_merges(database: Database, model_id: str, reason: str) -> list[str]:
    """Undo a model's merges. The runs that were merged into it would otherwise go on showing its id."""
    others = sorted(row[0] for row in await database.fetch(_UNMERGE, model_id) if row[0] != model_id)
    await database.fetch(_GIVE_BACK, model_id)
    for alias in others:
        await log.add(database, "unmerge", alias, reason, f"from {model_id}")
    return [f"{alias} is no longer merged into {model_id}; snapshots of that time keep the id." for alias in others]


async def _release_handles(database: Database, submitter_id: int) -> list[str]:
    """Delete the handles that no run of a submitter bears any longer, and return the others, folded."""
    others = await database.fetch("SELECT DISTINCT handle FROM runs WHERE submitter_id = $1", submitter_id)
    borne = [folded for row in others if (folded := folded_handle(row[0]))]
    await database.fetch("DELETE FROM handles WHERE submitter_id = $1 AND folded <> ALL($2)", submitter_id, borne)
    return borne


async def _mentions(database: Database, names: Collection[str]) -> list[str]:
    pattern = _any_of(names)
    entries = await database.fetch("SELECT id, concat_ws(' ', subject, detail, reason) FROM log ORDER BY id")
    found = [str(entry_id) for entry_id, words in entries if pattern.search(words)]
    return [f"One of its names is still in these entries of the log: {', '.join(found)}."] if found else []


def _any_of(names: Collection[str]) -> re.Pattern[str]:
    """Match these names in any case, but not within a longer one: `gpt-5` is not in `gpt-5.1` or `gpt-5-mini`."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)(?<!\w[-.])(?:{choices})(?![-.]?\w)", re.IGNORECASE)
