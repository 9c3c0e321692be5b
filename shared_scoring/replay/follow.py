"""Following a transcript on the engine, move by move.

The engine itself never takes anything from the transcript but the moves, the order of poker hands and a stale
payout. Every figure that a state shows is one that the engine reached, so no claimed score can exceed its own.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from msgspec.structs import asdict, replace

from shared_scoring.actions import ACTIONS, PEEK, Act, BadAction, parse_act
from shared_scoring.catalog.builds import PINNED_RULES, SWITCHES, Rules
from shared_scoring.codec import printable
from shared_scoring.facts import Facts
from shared_scoring.game import Game, IllegalMove
from shared_scoring.phases import TRANSIENT
from shared_scoring.replay.compare import Mismatch, agree, differing_fields, mismatches
from shared_scoring.replay.midway import out_of_bounds
from shared_scoring.replay.projection import run_facts
from shared_scoring.transcript import Config, Move
from shared_scoring.verdict import Difference, Flag, RulesMet
from shared_scoring.version import ENGINE_VERSION

# An effect can still be on its way after these. Any other move waits for it, or would have met another state.
_QUICK_MOVES = frozenset({"skip_blind", "select_blind", "rearrange_jokers", "rearrange_consumables"})


class Followed(Protocol):
    """What is followed: a transcript, or a game that is still in play."""

    @property
    def config(self) -> Config: ...

    @property
    def moves(self) -> Sequence[Move]: ...


class Variant(NamedTuple):
    """What a whole game is played under."""

    rules: Rules = PINNED_RULES
    engine: int = ENGINE_VERSION

    def values(self) -> dict[str, str | int]:
        """By the names that `Position.switches_met` uses."""
        return asdict(self.rules) | {"engine": self.engine}


PINNED = Variant()


class _Payout(NamedTuple):
    move: int
    purse: int
    due: int
    last_due: int


class Follower:
    def __init__(
        self,
        transcript: Followed,
        changed: frozenset[int] = frozenset(),
        *,
        variant: Variant = PINNED,
        locked: frozenset[str] = frozenset(),
        explain: bool = False,
    ) -> None:
        self.transcript, self.variant, self.locked, self.explain = transcript, variant, locked, explain
        self.guesses: list[int] = []  # moves at which the states left open whether the unusual thing had happened
        self.changed = changed  # those at which it is taken to have
        self.notes: list[Flag] = []
        self.game: Game | None = None
        self.last_made: int | None = None  # the index of the last move that the engine made
        self._followed = 0  # how many moves have agreed
        self._difference: Difference | None = None
        self._ours: Facts | None = None
        self._early: list[Facts] = []  # the engine's states just before effects that may not have landed yet
        self._under_way: tuple[str, Facts] | None = None  # the last move and the state before it, until it settles
        self._last_due: int | None = None
        self._unpaid: _Payout | None = None

    def follow(self, states: Sequence[Facts], until: int | None = None) -> Difference | None:
        """The first difference in the moves before `until`. A fault in the engine is reported as one too.

        Called again, it goes on from where it stopped.
        """
        try:
            self._difference = self._difference or self._go_on(states, until)
        except Exception as error:  # our own fault must not cost an honest run
            failure = printable(f"failed with {type(error).__name__}: {error}")[:200]
            self._difference = Difference(self._followed, "engine", "a move", failure)
        finally:
            if self.game:
                self.game.run.before_late_effect = lambda: None  # no cycle is left for the collector
        return self._difference

    def met(self) -> dict[str, str | int]:
        """The part of its variant that has had a say so far."""
        names = self.game.run.switches_met if self.game else ()
        return {name: value for name, value in self.variant.values().items() if name in names}

    def rules_met(self) -> RulesMet:
        return RulesMet(**{name: str(value) for name, value in self.met().items() if name in SWITCHES})

    def _go_on(self, states: Sequence[Facts], until: int | None) -> Difference | None:
        config, moves = self.transcript.config, self.transcript.moves
        if not (game := self.game):
            order, (rules, version) = [hand.name for hand in moves[0].state.poker_hands], self.variant
            self.game = game = Game(
                config.seed,
                config.deck,
                config.stake,
                order,
                rules=rules,
                version=version,
                locked=self.locked,
                explain=self.explain,
            )
            self._ours = run_facts(game.run)
            if found := self._compare(game, states[0]):
                return Difference(0, f"opening {found.field}", found.recorded, found.replayed)
        run = game.run
        run.before_late_effect = lambda: self._early.append(run_facts(run))
        for index in range(len(moves))[self._followed : until]:
            if found := self._step(game, index, moves[index], states[index + 1] if index + 1 < len(states) else None):
                return Difference(index, *found)
            self._followed = index + 1
        return None

    def _step(self, game: Game, index: int, move: Move, after: Facts | None) -> Mismatch | None:
        if not move.refused and move.tool != PEEK:
            try:
                self._make(game, index, parse_act(move.tool, move.args))
            except (IllegalMove, BadAction) as error:
                return Mismatch("move", f"{printable(move.tool[:60])} was accepted", f"refused: {error}")
            return self._compare(game, after) if after else None
        if not after:
            return None
        found = None if index in self.changed else self._compare(game, after)
        if not found and move.refused and (self._early or self._under_way) and index not in self.changed:
            action = ACTIONS.get(move.tool)
            self.guesses += [index] * bool(action and game.run.phase in action.phases + action.also_in)
        elif move.refused and (found or index in self.changed):
            try:  # it may have timed out and taken effect all the same
                self._make(game, index, parse_act(move.tool, move.args))
            except (IllegalMove, BadAction):
                return found or self._compare(game, after)
            return self._compare(game, after)
        return found

    def _make(self, game: Game, index: int, act: Act) -> None:
        if act.tool not in _QUICK_MOVES:
            self._early.clear()
        run, money = game.run, game.run.money
        game.apply(act)
        self.last_made, self._unpaid = index, None
        if act.tool == "cash_out":
            due, last_due = run.round.payout, self._last_due
            self._last_due = due
            if last_due is not None and last_due != due:
                self._unpaid = _Payout(index, money, due, last_due)
                if index in self.changed:
                    self._pay_stale(game, self._unpaid)
        self._under_way = (act.tool, self._ours) if self._ours else None
        self._ours = run_facts(run)

    def _follow_payout(self, game: Game, payout: _Payout, recorded: Facts) -> None:
        """The reply says which of the two amounts was paid, unless it came before either."""
        self._unpaid = None
        if recorded.money == payout.purse and not recorded.shop_packs:
            self.guesses.append(payout.move)
        elif recorded.money == payout.purse + payout.last_due:
            self._pay_stale(game, payout)
            self._ours = run_facts(game.run)

    def _pay_stale(self, game: Game, payout: _Payout) -> None:
        game.run.money = money = payout.purse + payout.last_due
        self._early = [replace(early, money=money) if early.shop_packs else early for early in self._early]
        self._unpaid = None
        message = f"it paid the previous round's ${payout.last_due}, not ${payout.due}"
        self.notes.append(Flag("stale_payout", payout.move, message))

    def _compare(self, game: Game, recorded: Facts) -> Mismatch | None:
        if self._unpaid:
            self._follow_payout(game, self._unpaid, recorded)
        ours = self._ours
        assert ours
        if self._under_way and self._under_way[0] in TRANSIENT.get(recorded.phase, ()):
            return out_of_bounds(recorded, self._under_way[1], ours)
        fields = differing_fields(recorded, ours) if recorded != ours else []
        if not fields:
            self._early.clear()
        elif not any(all(agree(field, recorded, early) for field in fields) for early in self._early):
            return next(mismatches(fields[0], recorded, ours))
        self._under_way = None
        return None
