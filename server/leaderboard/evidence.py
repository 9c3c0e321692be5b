"""What a view's table needs besides its runs: the spot checks that stand, and the entries that have only begun."""

from collections.abc import Sequence

from msgspec import json
from msgspec.structs import astuple

from server.db.pool import Database
from server.runs.intake import public_identity
from server.runs.transcripts import decompress
from shared_scoring.leaderboard.evidence import Check
from shared_scoring.leaderboard.ranking import TRUSTED, EntryKey, RowKey
from shared_scoring.referee.journal import Began
from shared_scoring.transcript.schema import DEFAULT_TARGET_ANTE
from shared_scoring.verdict import Track

_CHECKS = """
    SELECT id, result, games, models FROM standing_spot_checks AS checks, LATERAL (
        SELECT array_agg(DISTINCT model_id) AS models FROM runs
        WHERE runs.id = ANY(games) AND (game, deck, stake, target_ante) = ($1, $2, $3, $4)
    ) AS covered
    WHERE models && $5 ORDER BY number
"""
_OPEN = f"""(
    SELECT coalesce(merged.model_id, game.model_id) AS model_id, line, began, hidden_with IS NOT NULL AS hidden,
        CASE WHEN trusted THEN '{TRUSTED}' ELSE pseudonym END AS owner
    FROM hosted_games AS game JOIN submitters ON submitters.id = submitter_id
        LEFT JOIN model_aliases AS merged ON alias = game.model_id
    WHERE status = 'open' AND began IS NOT NULL AND NOT blocked
) AS open_games"""
_OPEN_VERSIONS = f"""
    SELECT model_id, md5(string_agg(DISTINCT owner || line::text, '' ORDER BY owner || line::text))
    FROM {_OPEN} WHERE NOT hidden GROUP BY 1
"""
_BEGUN = f"""
    SELECT DISTINCT ON (model_id, owner, line) model_id, owner, began FROM {_OPEN}
    WHERE ($1::text[] IS NULL OR model_id = ANY($1)) AND ($2 OR NOT hidden)
"""


async def checks(database: Database, track: Track, model_ids: Sequence[str]) -> tuple[list[Check], list[str]]:
    """Return the spot checks of these models' games, in the order published, and the models that have any."""
    found = await database.fetch(_CHECKS, *astuple(track), model_ids)
    checked = {model for row in found for model in row["models"]}
    return [Check(row["id"], row["result"], row["games"]) for row in found], list(checked)


async def open_versions(database: Database) -> dict[str, str]:
    """Return, for each model with an open game, a value that changes with the entries that have one."""
    return {row[0]: row[1] for row in await database.fetch(_OPEN_VERSIONS)}


async def open_entries(
    database: Database, model_ids: Sequence[str] | None = None, *, hidden: bool = False
) -> list[EntryKey]:
    """Return the entries that have an open hosted game: all of them, or these models'. `hidden` adds hidden ones."""
    found = await database.fetch(_BEGUN, model_ids, hidden)
    return [entry_of_game(json.decode(decompress(began), type=Began), model, owner) for model, owner, began in found]


def entry_of_game(began: Began, model_id: str, owner: str) -> EntryKey:
    """Return the entry that an open game will count in. `model_id` is after merges."""
    config = began.config
    track = Track("hosted", config.deck, config.stake, config.target_ante or DEFAULT_TARGET_ANTE)
    _, effort, setup = public_identity(began.model, began.build.code_hash)
    return EntryKey(RowKey(track, model_id, effort, other_seeds=False), setup.id, owner)
