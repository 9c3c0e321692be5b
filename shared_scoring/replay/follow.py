"""Following a transcript on the engine, move by move.

The engine itself never takes anything from the transcript but the moves, the order of poker hands and a stale
payout. Ante, round and a round's chips must always agree, so no claimed score can exceed the engine's own.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from shared_scoring.actions import PEEK, Act, BadAction, parse_act
from shared_scoring.codec import printable
from shared_scoring.facts import Facts
from shared_scoring.game import Game, IllegalMove
from shared_scoring.phases import TRANSIENT
from shared_scoring.replay.compare import Mismatch, agree, differing_fields, mismatches
from shared_scoring.replay.projection import run_facts
from shared_scoring.transcript import Move, Transcript
from shared_scoring.verdict import Difference, Flag

# An effect can still be on its way after these. Any other move waits for it, or would have met another state.
_QUICK_MOVES = frozenset({"skip_blind", "select_blind", "rearrange_jokers", "rearrange_consumables"})


class Replay(NamedTuple):
    difference: Difference | None
    notes: list[Flag]


def replay(transcript: Transcript, states: Sequence[Facts]) -> Replay:
    follower = Follower(transcript)
    return Replay(follower.follow(states), follower.notes)


class Follower:
    def __init__(self, transcript: Transcript, *, explain: bool = False) -> None:
        self.transcript, self.explain = transcript, explain
        self.notes: list[Flag] = []
        self.game: Game | None = None
        self.last_made: int | None = None  # the index of the last move that the engine made
        self._ours: Facts | None = None
        self._early: list[Facts] = []  # the engine's states just before effects that may not have landed yet
        self._last_due: int | None = None

    def follow(self, states: Sequence[Facts], until: int | None = None) -> Difference | None:
        """The first difference in the moves before `until`. A fault in the engine is reported as one too."""
        config, moves, index = self.transcript.config, self.transcript.moves, 0
        try:
            order = [hand.name for hand in moves[0].state.poker_hands]
            self.game = game = Game(config.seed, config.deck, config.stake, order, explain=self.explain)
            game.run.before_late_effect = lambda: self._early.append(run_facts(game.run))
            self._ours = run_facts(game.run)
            if found := self._compare(states[0]):
                return Difference(0, f"opening {found.field}", found.recorded, found.replayed)
            for index, (move, after) in enumerate(zip(moves[:until], states[1:], strict=False)):
                if found := self._step(game, index, move, after):
                    return Difference(index, *found)
        except Exception as error:  # our own fault must not cost an honest run
            return Difference(
                index, "engine", "a move", printable(f"failed with {type(error).__name__}: {error}")[:200]
            )
        finally:
            if self.game:
                self.game.run.before_late_effect = lambda: None  # no cycle is left for the collector
        return None

    def _step(self, game: Game, index: int, move: Move, after: Facts) -> Mismatch | None:
        if not move.refused and move.tool != PEEK:
            try:
                return self._make(game, index, parse_act(move.tool, move.args), after)
            except (IllegalMove, BadAction) as error:
                return Mismatch("move", f"{printable(move.tool[:60])} was accepted", f"refused: {error}")
        if (found := self._compare(after)) and move.refused:
            try:  # it may have timed out and taken effect all the same
                return self._make(game, index, parse_act(move.tool, move.args), after)
            except (IllegalMove, BadAction):
                return found
        return found

    def _make(self, game: Game, index: int, act: Act, after: Facts) -> Mismatch | None:
        if act.tool not in _QUICK_MOVES:
            self._early.clear()
        run, money = game.run, game.run.money
        game.apply(act)
        self.last_made = index
        if act.tool == "cash_out":
            due, last_due = run.round.payout, self._last_due
            self._last_due = due
            if last_due is not None and last_due != due and after.money == money + last_due:
                run.money = after.money
                self._early = [
                    replace(early, money=after.money) if early.money != money else early for early in self._early
                ]
                self.notes.append(Flag("stale_payout", index, f"it paid the previous round's ${last_due}, not ${due}"))
        self._ours = run_facts(run)
        return self._compare(after)

    def _compare(self, recorded: Facts) -> Mismatch | None:
        ours = self._ours
        assert ours
        if recorded == ours:
            self._early.clear()
            return None
        if recorded.phase in TRANSIENT and recorded.ante <= ours.ante:
            return None  # it is part of the way through a move, and nothing else in it counts toward the score
        fields = differing_fields(recorded, ours)
        for early in self._early:
            if all(agree(field, recorded, early) for field in fields):
                return None
        if not fields:
            self._early.clear()
            return None
        return next(mismatches(fields[0], recorded, ours))
