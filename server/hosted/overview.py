"""What the board holds of one key's hosted games, so that a runner needs no record of its own."""

from collections import Counter, defaultdict
from collections.abc import Callable

from server.db.pool import Database
from server.hosted import errors
from server.hosted.state import decode_row
from server.leaderboard.cache import BoardCache
from server.leaderboard.evidence import entry_of_game
from server.leaderboard.rows import SummedRow
from server.runs.intake import public_model_id
from server.runs.records import Submitter, View
from shared_scoring.leaderboard.ranking import TRUSTED, EntryKey, RowKey
from shared_scoring.protocol.hosted import DealConfig, EndedGame, EndedGames, HostedEntry, HostedOverview, OpenGame
from shared_scoring.referee.journal import Began
from shared_scoring.verdict import Track

ENTRIES_A_PAGE = 200
GAMES_A_PAGE = 1_000

Locator = Callable[[EntryKey], str]  # gives an entry's address

_OPEN = """
    SELECT game.id, began, moves, moved_at, (extract(epoch FROM expires_at) * 1000)::bigint AS expires_at,
        game.model_id AS dealt_as, coalesce(merged.model_id, game.model_id) AS model_id
    FROM hosted_games AS game LEFT JOIN model_aliases AS merged ON alias = game.model_id
    WHERE submitter_id = $1 AND status = 'open' AND began IS NOT NULL AND NOT withdrawn ORDER BY number
"""
# The ended games of the key's entries: its own and, if it is trusted, those of every trusted key.
_ENDED = """
    hosted_games AS dealt JOIN shown_runs AS run ON run.number = dealt.run
    WHERE dealt.submitter_id = ANY(ARRAY(SELECT id FROM submitters WHERE id = $1 OR (trusted AND $2)))
"""
_ENTRIES = f"SELECT DISTINCT deck, stake, target_ante, run.model_id, effort, setup, own_model_id FROM {_ENDED}"
_GAMES = f"""
    SELECT dealt.id AS game_id, run.id AS run_id, score, outcome, cost_usd, NOT waiting AS counted
    FROM {_ENDED} AND (deck, stake, target_ante, run.model_id, effort, setup) = ($3, $4, $5, $6, $7, $8)
        AND NOT run.withdrawn
    ORDER BY dealt.number
"""


class KeyGames:
    """Reads one key's open games and entries. Its methods raise HostedError."""

    def __init__(self, database: Database, submitter_id: int | None, owner: str) -> None:
        self._database, self._submitter_id, self._owner = database, submitter_id, owner

    @classmethod
    async def of(cls, database: Database, key_hash: bytes) -> "KeyGames":
        """Look a key up. One that the board has never seen has no games."""
        pseudonym = Submitter(key_hash).pseudonym
        found = await database.fetch("SELECT id, trusted, blocked FROM submitters WHERE key_hash = $1", key_hash)
        submitter_id, trusted, blocked = found[0] if found else (None, False, False)
        if blocked:
            raise errors.blocked(pseudonym)
        return cls(database, submitter_id, TRUSTED if trusted else pseudonym)

    async def overview(self, rankings: BoardCache, model: str, offset: int, url_of: Locator) -> HostedOverview:
        """Return the key's open games and a page of its entries: all of them, or those of one `model`."""
        model_id = model and public_model_id(model)
        # Open games are read first: one that ends meanwhile is then seen twice, which deals no game too many.
        games, keys = await self._open_games()
        for key, dealt_as in (await self._ended_entries()).items():
            keys[key] |= dealt_as
        listed = sorted(key for key, names in keys.items() if not model_id or model_id in {key.row.model_id, *names})
        page, opened = listed[offset : offset + ENTRIES_A_PAGE], Counter(game.entry_id for game in games)
        entries = []
        for key in page:
            row = (await rankings.read(View(key.row.track))).entries.get(key.row, [])
            summed = next((entry for entry in row if entry.standing.entry == key), None)
            entries.append(_entry(key, url_of(key), sorted(keys[key]), opened[key.id], summed))
        return HostedOverview(games=games, entries=entries, total_entries=len(listed))

    async def ended_games(self, entry_id: str, offset: int) -> EndedGames:
        """Return a page of an entry's ended games. An entry that has none, or is another key's, gives an empty one."""
        key = next((key for key in await self._ended_entries() if key.id == entry_id), None)
        if key is None:
            return EndedGames(total=0, games=[])
        row, track = key.row, key.row.track
        entry = *self._whose, track.deck, track.stake, track.target_ante, row.model_id, row.effort, key.setup
        page = await self._database.fetch(f"{_GAMES} LIMIT {GAMES_A_PAGE} OFFSET $9", *entry, offset)
        total = await self._database.fetch(f"SELECT count(*) FROM ({_GAMES}) AS games", *entry)
        return EndedGames(total=total[0][0], games=[EndedGame(**game) for game in page])

    @property
    def _whose(self) -> tuple[int | None, bool]:
        return self._submitter_id, self._owner == TRUSTED

    async def _open_games(self) -> tuple[list[OpenGame], defaultdict[EntryKey, set[str]]]:
        games, keys = [], defaultdict[EntryKey, set[str]](set)
        for row in await self._database.fetch(_OPEN, self._submitter_id):
            began = decode_row(row["began"], Began)
            key, build = entry_of_game(began, row["model_id"], self._owner), began.build
            keys[key].add(row["dealt_as"])
            game = OpenGame(
                game_id=row["id"],
                entry_id=key.id,
                move=row["moves"],
                moved_at=row["moved_at"],
                expires_at=row["expires_at"],
                eval_version=build.eval_version,
                code_hash=build.code_hash,
                model=began.model,
                config=_config(key.row.track),
            )
            games.append(game)
        return games, keys

    async def _ended_entries(self) -> dict[EntryKey, set[str]]:
        """Return each entry that has an ended game, with the model ids that its games were dealt under."""
        keys = defaultdict[EntryKey, set[str]](set)
        for deck, stake, ante, model_id, effort, setup, dealt_as in await self._database.fetch(_ENTRIES, *self._whose):
            keys[self._key(Track("hosted", deck, stake, ante), model_id, effort, setup)].add(dealt_as)
        return keys

    def _key(self, track: Track, model_id: str, effort: str, setup: str) -> EntryKey:
        return EntryKey(RowKey(track=track, model_id=model_id, effort=effort, other_seeds=False), setup, self._owner)


def _entry(key: EntryKey, url: str, dealt_as: list[str], open_games: int, summed: SummedRow | None) -> HostedEntry:
    return HostedEntry(
        entry_id=key.id,
        url=url,
        config=_config(key.row.track),
        model_id=key.row.model_id,
        dealt_as=dealt_as,
        effort=key.row.effort,
        setup_id=key.setup,
        counted=summed.standing.games if summed else 0,
        waiting=summed.row.left_out_why.waiting if summed else 0,
        open=open_games,
        row=summed.published if summed else None,
    )


def _config(track: Track) -> DealConfig:
    return DealConfig(deck=track.deck, stake=track.stake, target_ante=track.target_ante)
