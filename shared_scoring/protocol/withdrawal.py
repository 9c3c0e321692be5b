"""The body and the reply of `POST /api/entries/{entryId}/withdraw`."""

from typing import Annotated

from msgspec import Meta, Struct

MAX_REASON = 1_000  # characters, for any act in the public log


class WithdrawBody(Struct, frozen=True):
    """Why the games are withdrawn. The public log shows it, redacted and on one line."""

    reason: Annotated[str, Meta(min_length=1, max_length=MAX_REASON, pattern=r"\S")]


class WithdrawnGame(Struct, frozen=True, rename="camel"):
    """A withdrawn run, with its client's name for it."""

    run_id: str
    game_id: str
    run_hash: str


class Withdrawal(Struct, frozen=True, kw_only=True, rename="camel"):
    """200: none of the key's games so far counts in the entry."""

    ok: bool = True
    entry_id: str
    withdrawn: int  # by this request, so 0 if it is repeated
    ended: int  # how many of those were open hosted games
    games: list[WithdrawnGame]  # all that the key has ever withdrawn from the entry
