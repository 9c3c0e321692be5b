"""Finds an entry by any id that it has had.

An id is a hash of what makes an entry, so trust, a merge or a change in how setups are told apart gives it a new one.
Nothing is stored: every earlier id follows from the runs and the log.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any, Literal, NamedTuple

import asyncpg

from server.db.pool import Database
from server.leaderboard.evidence import open_entries
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, TRUSTED, EntryKey, RowKey
from shared_scoring.leaderboard.setups import AGENT_PREFIX, BASELINE_PREFIX, setup_by_build
from shared_scoring.transcript.schema import Model
from shared_scoring.verdict import Track

_VERSIONS = "SELECT version::text, game, deck, stake, target_ante, model_id FROM row_versions"
# Hidden runs are here too, so that a hidden entry can be named to show it again.
_ORIGINS = """
    SELECT origins.*, pseudonym, trusted,
        trusted OR pseudonym IN (SELECT subject FROM log WHERE act IN ('trust', 'untrust')) AS ever_trusted,
        ARRAY(
            SELECT substr(detail, length('into ') + 1) FROM log WHERE act = 'merge' AND subject = own_model_id
        ) AS merged_into
    FROM (
        SELECT game, deck, stake, target_ante, model_id, own_model_id, effort, setup, submitter_id,
            game <> 'hosted' AND seed <> ALL($6) AS other_seeds, min(number) AS first, min(setup_label) AS setup_label,
            array_agg(DISTINCT code_hash) FILTER (WHERE own_model_id ^@ ANY($7)) AS builds
        FROM runs
        WHERE game = ANY($1) AND deck = ANY($2) AND stake = ANY($3) AND target_ante = ANY($4) AND model_id = ANY($5)
        GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
    ) AS origins JOIN submitters ON submitters.id = submitter_id
"""


class _Heir(NamedTuple):
    """An entry that an id may mean. The least of them has it: the one whose id it is now, or else the earliest."""

    former: bool
    first_run: int
    entry: EntryKey


class Addresses:
    """The ids of each model's entries on each track, kept until that model's runs there change."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._heirs: dict[str, dict[str, _Heir]] = {}  # by version, and then by id
        self._lock = asyncio.Lock()

    async def find(self, entry_id: str) -> EntryKey | None:
        """Return the entry that has this id, or that now holds the games of the one that had it.

        An entry whose first game is still open has no run yet, and is found by its present id.
        """
        heirs = [own[entry_id] for own in (await self._current()).values() if entry_id in own]
        if heirs:
            return min(heirs).entry
        return next((key for key in await open_entries(self._database, hidden=True) if key.id == entry_id), None)

    async def _current(self) -> dict[str, dict[str, _Heir]]:
        async with self._lock:
            places = {row[0]: row[1:] for row in await self._database.fetch(_VERSIONS)}
            fresh: dict[tuple[Any, ...], dict[str, _Heir]] = {}
            if changed := [place for version, place in places.items() if version not in self._heirs]:
                columns = [list(set(column)) for column in zip(*changed, strict=True)]
                found = await self._database.fetch(_ORIGINS, *columns, RANKED_SEEDS, (AGENT_PREFIX, BASELINE_PREFIX))
                fresh = await asyncio.to_thread(_heirs_by_place, found)
            self._heirs = {version: self._heirs.get(version, fresh.get(at, {})) for version, at in places.items()}
            return self._heirs


async def find_entry(database: Database, entry_id: str) -> EntryKey | None:
    """Find one entry, for a command. A request uses the board's own `Addresses`, which keeps what it has read."""
    return await Addresses(database).find(entry_id)


def _heirs_by_place(origins: list[asyncpg.Record]) -> dict[tuple[Any, ...], dict[str, _Heir]]:
    places: defaultdict[tuple[Any, ...], dict[str, _Heir]] = defaultdict(dict)
    for origin in origins:
        heirs = places[origin[:5]]
        for entry_id, heir in _ids(origin):
            heirs[entry_id] = min(heir, heirs.get(entry_id, heir))
    return places


def _ids(origin: asyncpg.Record) -> Iterator[tuple[str, _Heir]]:
    """Yield every id under which these runs can have been listed."""

    def key(model_id: str, setup: str, submitter: str) -> EntryKey:
        return EntryKey(RowKey(Track(*origin[:4]), model_id, origin["effort"], origin["other_seeds"]), setup, submitter)

    now = key(origin["model_id"], origin["setup"], TRUSTED if origin["trusted"] else origin["pseudonym"])
    models = {origin["model_id"], origin["own_model_id"], *origin["merged_into"]}
    setups = {origin["setup"], *(_setup_of_build(origin["setup_label"], build) for build in origin["builds"] or ())}
    submitters = [origin["pseudonym"], *[TRUSTED] * origin["ever_trusted"]]
    for parts in product(models, setups, submitters):
        then = key(*parts)
        yield then.id, _Heir(then != now, origin["first"], now)


def _setup_of_build(label: str, code_hash: str) -> str:
    """Return the setup that a baseline's or an agent's run had in 0.6.0, when each build made one of its own."""
    words = label.split(", ")
    mode: Literal["tools", "json"] = "json" if "json" in words else "tools"
    model = Model(name="", base_url_host="", model_id="", mode=mode, mixed="mixed" in words)
    return setup_by_build(model, code_hash).id
