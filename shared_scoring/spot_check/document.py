"""The document that a checker publishes. Besides ids it holds only numbers and fixed words, and so no secret."""

import hashlib
from typing import Annotated, Literal

from msgspec import Meta, Struct

from shared_scoring.actions import ACTIONS, act_or_none
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import MAX_CARDS, MAX_MOVES, Move

# Raise this when the same document and games would give another result, as after a change to `greedy` or the review.
CHECK_VERSION = 1
MAX_POSITIONS = 2_000
MAX_GAMES = 10_000

_DIGITS = 16

Id = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,80}\Z")]
MoveIndex = Annotated[int, Meta(ge=0, lt=MAX_MOVES)]
Digest = Annotated[str, Meta(pattern=rf"^[0-9a-f]{{{_DIGITS}}}\Z")]
Arguments = dict[str, bool | int | list[int]]
LeftOutCause = Literal["redacted", "other_setup", "not_replayed"]
Lack = Literal["prompt", "extra_body"]

LEFT_OUT_CAUSES: dict[LeftOutCause, str] = {
    "redacted": "its notes or last refusal may have been redacted or shortened",
    "other_setup": "it was played under another setup",
    "not_replayed": "the engine does not replay its game that far",
}


class BadCheck(ValueError):
    """A document that contradicts itself or its games, or that this release cannot work out."""


class _Part(Struct, frozen=True, omit_defaults=True, rename="camel", forbid_unknown_fields=True):
    pass


class Answer(_Part, frozen=True, kw_only=True):
    """A move with only the arguments that the game reads. Make one with `answer_of`."""

    tool: str | None = None  # None if the answer held no well-formed action
    args: Arguments = {}
    served: Digest | None = None  # of the name of the snapshot that answered, where the provider gave one

    def __post_init__(self) -> None:
        if _bare(self.tool or "", self.args) != (self.tool, self.args):
            raise BadCheck("an answer must be an action with only its own arguments, or empty")


class AskedPosition(_Part, frozen=True, kw_only=True):
    """A position, by its run and its move's index from 0, with the model's two fresh answers."""

    run_id: Id
    move: MoveIndex
    answers: tuple[Answer, Answer]


class LeftOutPosition(_Part, frozen=True, kw_only=True):
    """A position that was drawn, but could not be rebuilt exactly."""

    run_id: Id
    move: MoveIndex
    cause: LeftOutCause


class SpotCheck(_Part, frozen=True, kw_only=True):
    """All that a result is worked out from, besides the games themselves."""

    version: Annotated[int, Meta(ge=1, le=1_000_000)]  # the checker's `CHECK_VERSION`
    entry_id: Id
    games: Annotated[tuple[Id, ...], Meta(min_length=1, max_length=MAX_GAMES)]  # the runs that counted when it began
    positions: Annotated[tuple[AskedPosition, ...], Meta(max_length=MAX_POSITIONS)]
    left_out: Annotated[tuple[LeftOutPosition, ...], Meta(max_length=MAX_POSITIONS)] = ()
    lacks: Lack | None = None  # the part of the entry's setup that the checker does not have

    def __post_init__(self) -> None:
        drawn = [(each.run_id, each.move) for each in self.positions]
        drawn += [(each.run_id, each.move) for each in self.left_out]
        if len(set(self.games)) < len(self.games):
            raise BadCheck("a game is listed twice")
        if len(set(drawn)) < len(drawn):
            raise BadCheck("a position is listed twice")
        if strays := {run_id for run_id, _ in drawn}.difference(self.games):
            raise BadCheck(f"a position is in run {min(strays)}, which is not among the games covered")

    def by_game(self) -> dict[str, list[AskedPosition]]:
        """Group the positions by run. Only these runs' transcripts are needed for the result."""
        grouped: dict[str, list[AskedPosition]] = {}
        for position in self.positions:
            grouped.setdefault(position.run_id, []).append(position)
        return grouped


def answer_of(made: Decision | Move) -> Answer:
    """Reduce a decision or a recorded move to what may be published: no notes, no reasoning and no provider's name."""
    tool, args = (None, {}) if isinstance(made, Decision) and made.problem else _bare(made.tool, made.args)
    # A router puts the maker's name before the snapshot's.
    name = ((made.served and made.served.model) or "").rpartition("/")[2].strip().casefold()
    served = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:_DIGITS] if name else None
    return Answer(tool=tool, args=args, served=served)


def _bare(tool: str, args: object) -> tuple[str | None, Arguments]:
    act = act_or_none(tool, args)
    if act is None or max(map(len, (act.cards, act.targets, act.order))) > MAX_CARDS:
        return None, {}
    read: Arguments = {}
    for argument in ACTIONS[tool].arguments:
        value = getattr(act, argument.name)
        if argument.required or not (value is None or value is False or value == ()):
            read[argument.name] = list(value) if argument.kind == "indices" else value
    return tool, read
