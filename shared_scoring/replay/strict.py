"""The strict replay: start the engine from the seed, make each move, and compare each state.

It allows nothing for timing, so it suits a game whose every state had settled, as on the engine itself.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Protocol

from shared_scoring.actions import PEEK, Act, BadAction, parse_act
from shared_scoring.catalog.builds import PINNED, SWITCHES, Variant
from shared_scoring.game import Game, IllegalMove
from shared_scoring.replay.compare import Mismatch, first_mismatch
from shared_scoring.replay.projection import run_facts
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.facts import Facts
from shared_scoring.transcript.schema import Config, Move
from shared_scoring.verdict import Difference, RulesMet


class Followed(Protocol):
    """A transcript, or a game that is still in play."""

    @property
    def config(self) -> Config: ...

    @property
    def moves(self) -> Sequence[Move]: ...


@dataclass(eq=False)
class StrictReplayer:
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
        """The first difference in the moves before `until`. Called again, it goes on from where it stopped."""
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
        """The part of its variant that has had a say so far."""
        names = self.game.run.switches_met if self.game else ()
        return {name: value for name, value in self.variant.values().items() if name in names}

    def rules_met(self) -> RulesMet:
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
        """A fault in our engine must not cost an honest run."""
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
