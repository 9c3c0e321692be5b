"""Which run repeats which. A board's SQL `original_of` says the same, and a property test holds the two equal.

A duplicate has the run hash of another. A near-duplicate is known by the fingerprint of its effective moves, under any
name and with another ending. Only a run that counts can be repeated, and a run that repeats one does not count.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, Act
from shared_scoring.phases import PACK, PLAIN_PACKS
from shared_scoring.score import judged_length
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.run_hash import track_of
from shared_scoring.transcript.schema import Move, State, Transcript
from shared_scoring.verdict import Flag, Outcome

# In effective moves. Shorter games collide honestly: a seed's first hands have few sensible plays.
LONG_GAME = 30

# A near-duplicate may differ in its last fifth, or its last ten moves if that is more. One model has honestly played
# the same first 62 moves in games of 89 and 126, so a long shared opening alone proves nothing.
ENDING_PART = 5
ENDING_MOVES = 10

OPENING_BYTES = 16  # as in the board's SQL `family_of`
_STEP_BYTES = 2
_MOST_STEPS = 1200  # which still fit in an entry of PostgreSQL's index

_REARRANGED = ("hand", "jokers", "consumables")
_REARRANGEMENTS = {f"rearrange_{area}" for area in _REARRANGED}
_EFFECTIVE = ACTIONS.keys() - _REARRANGEMENTS
_figures = attrgetter("money", "hands_left", "discards_left")


class MoveFingerprint(NamedTuple):
    """A long game's effective moves, as boards store them. Two begin alike for as long as their games do."""

    steps: bytes  # a hash of the track, the seed and the opening, then a short hash of the game at each later move
    prefix_length: int  # how many of those bytes come before the game's ending
    cut_short: bool  # it claims to be stuck, although its last move worked

    def repeats(self, earlier: "MoveFingerprint") -> bool:
        """Whether these moves are a near-duplicate of those. A game that goes on where another was cut short is not."""
        goes_on = earlier.cut_short and self.steps != earlier.steps and self.steps.startswith(earlier.steps)
        return earlier.steps.startswith(self.steps[: self.prefix_length]) and not goes_on


class Candidate(NamedTuple):
    """As much of a run as decides whether it repeats another."""

    place: int  # in the order of arrival
    id: str
    run_hash: str
    fingerprint: MoveFingerprint | None
    trusted: bool = False
    counts: bool = True  # unless it repeats another
    vouched: bool = False  # so that it counts even then

    def repeats(self, other: "Candidate", *, by_hash: bool = True) -> bool:
        """Whether this run repeats another that counts. Without `by_hash`, equal hashes prove nothing.

        A trusted run repeats only a trusted one, and has the better right to its hash even if it is later.
        """
        earlier, exact = other.place < self.place, by_hash and other.run_hash == self.run_hash
        if not (other.trusted and earlier if self.trusted else earlier or (other.trusted and exact)):
            return False
        return exact or bool(self.fingerprint and other.fingerprint and self.fingerprint.repeats(other.fingerprint))

    @property
    def groups(self) -> list[str | bytes]:
        """Its hash and its opening. It can repeat only a run that shares one of them."""
        return [self.run_hash, self.fingerprint.steps[:OPENING_BYTES]] if self.fingerprint else [self.run_hash]


class Originals:
    """The runs that count, among which another's original is looked up."""

    def __init__(self) -> None:
        self._groups: defaultdict[str | bytes, list[Candidate]] = defaultdict(list)

    def add(self, run: Candidate, *, repeats: bool) -> None:
        """Keep a run if it counts, given whether it repeats another."""
        if run.counts and (run.vouched or not repeats):
            for group in run.groups:
                self._groups[group].append(run)

    def repeated_by(self, run: Candidate, *, by_hash: bool = True) -> list[str]:
        """Return the ids of those that a run repeats, the earliest first."""
        related = (other for group in run.groups for other in self._groups.get(group, ()))
        found = {other.place: other.id for other in related if run.repeats(other, by_hash=by_hash)}
        return [found[place] for place in sorted(found)]


def find_duplicates(runs: Iterable[Candidate]) -> dict[str, str]:
    """Return the id of the original of each run that repeats one. Trusted runs go first: they depend on no others."""
    originals, found = Originals(), {}
    for run in sorted(runs, key=lambda run: (not run.trusted, run.place)):
        if repeated := originals.repeated_by(run):
            found[run.id] = repeated[0]
        originals.add(run, repeats=bool(repeated))
    return found


def fingerprint_of(transcript: Transcript, outcome: Outcome) -> MoveFingerprint | None:
    """Return a game's fingerprint. A short game has none, and nor has a hosted one, whose seed is dealt only once."""
    if transcript.config.game == "hosted":
        return None
    moves = list(_effective_moves(transcript))[: LONG_GAME + _MOST_STEPS]
    if len(moves) < LONG_GAME:
        return None
    so_far = hashlib.sha256(msgspec.json.encode((track_of(transcript), transcript.config.seed, moves[:LONG_GAME])))
    steps = bytearray(so_far.digest()[:OPENING_BYTES])
    for move in moves[LONG_GAME:]:
        so_far.update(msgspec.json.encode(move))
        # No step begins with 0xff, so all that go on from a prefix sort below the prefix and that byte.
        steps += (int.from_bytes(so_far.digest()[:_STEP_BYTES]) >> 1).to_bytes(_STEP_BYTES)
    ending = max(ENDING_MOVES, len(moves) // ENDING_PART)
    played_on = judged_length(transcript.moves) < len(transcript.moves)  # It is stuck by the rule, not on its word.
    cut_short = outcome == "stuck" and not played_on and _took_effect(transcript.moves[-1], transcript.last_state)
    return MoveFingerprint(bytes(steps), max(OPENING_BYTES, len(steps) - ending * _STEP_BYTES), cut_short)


def repeat_flag(earlier: str) -> Flag:
    """Return the flag that a run gets for repeating the run with this id."""
    return Flag("repeated_moves", None, f"its moves repeat those of run {earlier}")


def _effective_moves(transcript: Transcript) -> Iterator[object]:
    """Yield the moves that changed the game. Rearrangements count as the orders that they leave for the next move."""
    unarranged: State | None = None
    for move, act, after in zip(transcript.moves, transcript.acts, _states_after(transcript), strict=True):
        if move.tool in _REARRANGEMENTS and not move.refused:
            unarranged = unarranged or move.state
        elif _took_effect(move, after):
            if unarranged:
                yield from _new_orders(unarranged, move.state)
                unarranged = None
            yield _in_order(act) if act else move.tool


def _states_after(transcript: Transcript) -> list[State | None]:
    return [*map(attrgetter("state"), transcript.moves), transcript.last_state][1:]


def _took_effect(move: Move, after: State | None) -> bool:
    return move.tool in _EFFECTIVE and not move.refused and not (after and _is_unchanged(move.state, after))


def _new_orders(before: State, after: State) -> Iterator[object]:
    old, new = facts_of((before, after))
    for area in _REARRANGED:
        if getattr(old, area) != getattr(new, area):
            yield area, [card.key for card in getattr(new, area)]


def _is_unchanged(before: State, after: State) -> bool:
    """Whether a move changed nothing. Facts are slow to read, so a few figures are compared first."""
    if _figures(before) != _figures(after) or _glance(before) != _glance(after):
        return False
    old, new = facts_of((before, after))
    return old == new


def _glance(state: State) -> object:
    return PACK if state.state in PLAIN_PACKS else state.state, len(state.consumables), len(state.jokers)


def _in_order(act: Act) -> Act:
    if not (act.cards or act.targets):
        return act
    return replace(act, cards=tuple(sorted({*act.cards})), targets=act.targets and tuple(sorted({*act.targets})))
