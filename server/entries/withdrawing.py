"""Withdraws a submitter's games from an entry.

A withdrawn run is only marked. It stays public, and stays the original of its copies, so neither a stranger's copy nor
the same game sent again counts in its place.
"""

from contextlib import suppress

from server.db.pool import Database
from server.entries.games import games_of
from server.hosted import errors
from server.hosted.dealer import Dealer, GameAuth
from server.hosted.errors import HostedError
from server.leaderboard.addresses import Addresses
from server.runs import log
from server.runs.records import Submitter
from server.runs.redaction import redact
from server.runs.store import find_submitter
from shared_scoring.protocol.withdrawal import Withdrawal, WithdrawnGame
from shared_scoring.text.formatting import counted

_MARK_RUNS = "UPDATE runs SET withdrawn = true WHERE number = ANY($1) AND NOT withdrawn RETURNING 1"
_MARK_OPEN = "UPDATE hosted_games SET withdrawn = true WHERE number = ANY($1) AND NOT withdrawn RETURNING 1"
_LEFT = "SELECT FROM runs WHERE number = ANY($1) AND NOT withdrawn LIMIT 1"
_WITHDRAWN = "SELECT id, client_game_id, run_hash FROM runs WHERE number = ANY($1) AND withdrawn ORDER BY number"


async def withdraw(
    database: Database, addresses: Addresses, dealer: Dealer, entry_id: str, key_hash: bytes, reason: str
) -> Withdrawal:
    """Withdraw all of a key's games so far in an entry and end its open ones, or raise HostedError.

    One transaction marks them all, so a game that arrives meanwhile is either withdrawn and logged, or counts.
    """
    submitter = Submitter(key_hash)
    known = await find_submitter(database, submitter)
    if known and known.blocked:
        raise errors.blocked(submitter.pseudonym)
    if not (entry := await addresses.find(entry_id)):
        raise HostedError(404, "unknown_entry", f"no entry has the id {entry_id[:40]!r}")
    if not known or not any(games := await games_of(database, entry, known.id)):
        raise HostedError(403, "not_yours", "this key has no game in this entry, and can withdraw only its own")
    runs = ended = 0
    if games.open or await database.fetch(_LEFT, games.runs):  # A repeated request keeps no submission waiting.
        async with log.acting(database) as transaction:
            if not any(games := await games_of(transaction, entry, known.id)):
                raise HostedError(503, "entry_changed", "the maintainers have just changed this entry; try again")
            runs = len(await transaction.fetch(_MARK_RUNS, games.runs))
            ended = len(await transaction.fetch(_MARK_OPEN, games.open))
            if runs or ended:
                detail = f"{submitter.pseudonym} withdrew {counted(runs + ended, 'game')}"
                await log.add(transaction, "withdraw", entry.id, redact(reason), detail)
    for (game_id,) in await database.fetch("SELECT id FROM hosted_games WHERE number = ANY($1)", games.open):
        with suppress(HostedError):  # It is void or purged, or a newer server's sweep will end it.
            await dealer.resign(GameAuth(game_id, key_hash))
    found = await database.fetch(_WITHDRAWN, (await games_of(database, entry, known.id)).runs)
    listed = [WithdrawnGame(*run) for run in found]
    return Withdrawal(entry_id=entry.id, withdrawn=runs + ended, ended=ended, games=listed)
