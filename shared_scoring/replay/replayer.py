"""The strict replay, with a tolerance for the real game's timing.

The real game answers while it is still animating, so an honest transcript can depart from the engine in four ways:

1. A state is taken just before an effect lands. The engine calls `before_late_effect` at each such point, and its
   own state from there is accepted too, until a move that needs the effect.
2. A state is taken in mid-animation. It must lie between the engine's states before and after the move.
3. A cash-out pays what the previous round was due. The engine pays that instead, and flags it.
4. A move is recorded as refused, but only timed out. The engine makes it, if it is legal.

An unsettled state can hide whether 3 or 4 happened. The replayer assumes that neither did and notes the guess, which
`search` changes if a difference comes later.

This is sound because no figure is copied from a transcript. 1 and 2 only widen what a state may show, and leave the
engine as it is. 3 and 4 choose between two courses that the engine works out itself, and that the real game allows.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, PEEK, Act, BadAction, parse_act
from shared_scoring.builds import PINNED, SWITCHES, Variant
from shared_scoring.catalog.cards import STONE_KEY
from shared_scoring.game import Game, IllegalMove
from shared_scoring.phases import TRANSIENT
from shared_scoring.replay.compare import Mismatch, agree, differing_fields, first_mismatch, run_facts
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.facts import AREAS, FACE_DOWN, Facts, show
from shared_scoring.transcript.schema import Config, Move
from shared_scoring.verdict import Difference, Flag, RulesMet


class Followed(Protocol):
    """A transcript, or a game that is still in play."""

    @property
    def config(self) -> Config: ...

    @property
    def moves(self) -> Sequence[Move]: ...


@dataclass(eq=False)
class StrictReplayer:
    """Starts the engine from the seed, makes each move and compares each state.

    It allows nothing for timing, so it suits a game whose every state had settled, as on the engine itself.
    """

    transcript: Followed
    _: KW_ONLY
    variant: Variant = PINNED
    locked: frozenset[str] = frozenset()
    explain: bool = False
    game: Game | None = field(default=None, init=False)
    last_made: int | None = field(default=None, init=False)  # the index of the last move that the engine made
    _ours: Facts = field(init=False, repr=False)  # the engine's state
    _acts: Sequence[Act | None] = field(default=(), init=False, repr=False)  # a finished game's, if already parsed
    _followed: int = field(default=0, init=False)  # how many moves have agreed
    _difference: Difference | None = field(default=None, init=False)

    def follow(self, states: Sequence[Facts], until: int | None = None) -> Difference | None:
        """Return the first difference in the moves before `until`. Called again, it goes on from where it stopped."""
        if not self.game and not self._difference:
            try:
                self._difference = self._open(states[0])
            except Exception as error:
                self._fail(error)
        moves = self.transcript.moves
        for index in range(len(moves))[self._followed : until]:
            if self._difference or self._advance(moves[index], states[index + 1] if index + 1 < len(states) else None):
                break
        return self._difference

    def met(self) -> dict[str, str | int]:
        """Return the part of its variant that has had a say so far."""
        names = self.game.run.switches_met if self.game else ()
        return {name: value for name, value in self.variant.values().items() if name in names}

    def rules_met(self) -> RulesMet:
        """Return the switches that have had a say so far, for the verdict."""
        return RulesMet(**{name: str(value) for name, value in self.met().items() if name in SWITCHES})

    def _open(self, first: Facts) -> Difference | None:
        config, (rules, version) = self.transcript.config, self.variant
        keyed = config.game == "hosted"
        hands = [] if keyed else [hand.name for hand in self.transcript.moves[0].state.poker_hands]
        start = config.seed, config.deck, config.stake, hands
        self.game = Game(*start, rules=rules, version=version, locked=self.locked, explain=self.explain, keyed=keyed)
        self._ours = run_facts(self.game.run)
        found = self._compare(self.game, first)
        return found and Difference(0, f"opening {found.field}", found.recorded, found.replayed)

    def _advance(self, move: Move, after: Facts | None) -> Difference | None:
        assert self.game
        try:
            if found := self._step(self.game, self._followed, move, after):
                self._difference = Difference(self._followed, *found)
            else:
                self._followed += 1
        except Exception as error:
            self._fail(error)
        return self._difference

    def _fail(self, error: Exception) -> None:
        """Record a fault in our engine as a difference, since it must not cost an honest run."""
        failure = printable(f"failed with {type(error).__name__}: {error}")[:200]
        self._difference = Difference(self._followed, "engine", "a move", failure)

    def _step(self, game: Game, index: int, move: Move, after: Facts | None) -> Mismatch | None:
        if not move.illegal and move.tool != PEEK:
            try:
                self._make(game, index, (self._acts and self._acts[index]) or parse_act(move.tool, move.args))
            except (IllegalMove, BadAction) as error:
                return Mismatch("move", f"{printable(move.tool[:60])} was accepted", f"refused: {error}")
        return self._compare(game, after) if after else None

    def _make(self, game: Game, index: int, act: Act) -> None:
        game.apply(act)
        self.last_made, self._ours = index, run_facts(game.run)

    def _compare(self, game: Game, recorded: Facts) -> Mismatch | None:
        return first_mismatch(recorded, self._ours)


# An effect can still be on its way after these. Any other move waits for it, or would have met another state.
_QUICK_MOVES = frozenset({"skip_blind", "select_blind", "rearrange_jokers", "rearrange_consumables"})
_FIGURES = ("ante", "round", "money", "chips", "hands_left", "discards_left", "reroll_cost")
_LOOK = Act(PEEK)
_FACELESS = (FACE_DOWN.key, STONE_KEY)


class _Payout(NamedTuple):
    move: int
    purse: int
    due: int
    last_due: int


@dataclass(eq=False)
class Replayer(StrictReplayer):
    """A replayer that allows for the real game's timing, in the four ways listed above."""

    changed: frozenset[int] = frozenset()  # the guesses at which the unusual thing is taken to have happened

    def __post_init__(self) -> None:
        self.guesses: list[int] = []  # moves at which the states left open whether it had
        self.notes: list[Flag] = []
        self._early: list[Facts] = []  # the engine's states just before effects that may not have landed yet
        self._under_way: tuple[str, Facts] | None = None  # the last move and the state before it, until it settles
        self._last_due: int | None = None
        self._unpaid: _Payout | None = None
        self._last_act = _LOOK

    def reproduce(self, states: Sequence[Facts], acts: Sequence[Act | None] = ()) -> Iterator[Act]:
        """Follow from the start and give each move, up to the first that needs a tolerance. `follow` then goes on.

        A move that was refused and changed nothing is given as a look at the state.
        """
        self._acts = acts
        if self.follow(states, until=0) or not self._is_exactly(states[0]):
            return
        for index, (move, after) in enumerate(zip(self.transcript.moves, states[1:], strict=False)):
            differs, made = self._advance(move, after), self.last_made == index
            if differs or self.notes or (made and move.illegal) or not (after == self._ours or self._is_exactly(after)):
                return
            yield self._last_act if made else _LOOK

    def _is_exactly(self, recorded: Facts) -> bool:
        """Tell whether a state is the engine's, but for seals in a pack, which Evalatro omits and no check reads."""
        ours = self._ours
        return recorded == ours or (replace(recorded, pack=ours.pack) == ours and agree("pack", recorded, ours))

    def _step(self, game: Game, index: int, move: Move, after: Facts | None) -> Mismatch | None:
        if not move.illegal or not after:
            return StrictReplayer._step(self, game, index, move, after)
        found = None
        if index not in self.changed and not (found := self._compare(game, after)):
            action = ACTIONS.get(move.tool)
            if (self._early or self._under_way) and action and game.run.phase in action.phases + action.also_in:
                self.guesses.append(index)
            return None
        try:  # it may have timed out and taken effect all the same
            self._make(game, index, parse_act(move.tool, move.args))
        except (IllegalMove, BadAction):
            return found or self._compare(game, after)
        return self._compare(game, after)

    def _make(self, game: Game, index: int, act: Act) -> None:
        if act.tool not in _QUICK_MOVES:
            self._early.clear()
        run, before = game.run, self._ours
        run.before_late_effect, usual = (lambda: self._early.append(run_facts(run))), run.before_late_effect
        try:
            StrictReplayer._make(self, game, index, act)
        finally:
            run.before_late_effect = usual  # no cycle is left for the collector
        self._last_act, self._under_way, self._unpaid = act, (act.tool, before), None
        if act.tool == "cash_out":
            last_due, self._last_due = self._last_due, run.round.payout
            if last_due is not None and last_due != run.round.payout:
                self._unpaid = _Payout(index, before.money, run.round.payout, last_due)
                if index in self.changed:
                    self._pay_stale(game, self._unpaid)

    def _pay_stale(self, game: Game, payout: _Payout) -> None:
        game.run.money = money = payout.purse + payout.last_due
        self._early = [replace(early, money=money) if early.shop_packs else early for early in self._early]
        self._unpaid, self._ours = None, run_facts(game.run)
        message = f"it paid the previous round's ${payout.last_due}, not ${payout.due}"
        self.notes.append(Flag("stale_payout", payout.move, message))

    def _compare(self, game: Game, recorded: Facts) -> Mismatch | None:
        if payout := self._unpaid:  # the reply says which of the two amounts was paid, unless it came before either
            self._unpaid = None
            if recorded.money == payout.purse and not recorded.shop_packs:
                self.guesses.append(payout.move)
            elif recorded.money == payout.purse + payout.last_due:
                self._pay_stale(game, payout)
        if self._under_way and self._under_way[0] in TRANSIENT.get(recorded.phase, ()):
            return _out_of_bounds(recorded, self._under_way[1], self._ours)
        if recorded != self._ours and (found := super()._compare(game, recorded)):
            fields = differing_fields(recorded, self._ours)
            if not any(all(agree(name, recorded, early) for name in fields) for early in self._early):
                return found
        else:
            self._early.clear()
        self._under_way = None
        return None


def _out_of_bounds(recorded: Facts, before: Facts, after: Facts) -> Mismatch | None:
    for name in _FIGURES:
        least, most = sorted((getattr(before, name), getattr(after, name)))
        if not least <= (seen := getattr(recorded, name)) <= most:
            return Mismatch(name, f"{seen:.14g}", f"{least:.14g} to {most:.14g}")
    if recorded.vouchers not in (before.vouchers, after.vouchers):
        return Mismatch("vouchers", show(recorded.vouchers), show(after.vouchers))
    for level in recorded.levels:
        own = sorted(each.level for each in before.levels + after.levels if each.hand == level.hand)
        if not own[0] <= level.level <= own[-1]:
            return Mismatch(level.hand, str(level), f"level {own[0]} to {own[-1]}")
    for area in AREAS:
        shown, known = getattr(recorded, area), getattr(before, area) + getattr(after, area)
        unknown = Counter(card.key for card in shown if card.key not in _FACELESS)
        unknown -= Counter(card.key for card in known)
        # A card that is face down on both sides may be anything.
        if len(shown) > len(known) or unknown.total() > known.count(FACE_DOWN):
            return Mismatch(area, show(shown), show(getattr(after, area)))
    return None
