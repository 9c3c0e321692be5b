"""Finds the reading of a game that the engine can follow furthest.

How it works. A transcript leaves two things unsaid: which variant of the rules it was played under, and whether an
unsettled state hides a stale payout or a time-out. A reading is one answer to both: a variant, and the set of moves at
which the unusual thing is taken to have happened. The search begins with the usual answers, and nearly every game fits
those.

On a difference it starts again from the seed with another reading: other variants first, and then with each of the
latest guesses changed. It keeps the first that gets past the difference, and goes on from there. An attempt that fails
rules out every other that agrees with it on all that had a say, so a switch that was not met is never tried. The
attempts are capped, so that no transcript can make the search long.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from shared_scoring.builds import FIRST_ENGINE, PINNED, SWITCHES, Rules, Variant
from shared_scoring.game.poker import PlayedHand
from shared_scoring.replay.causes import with_cause
from shared_scoring.replay.replayer import Followed, Replayer
from shared_scoring.transcript.facts import Facts, facts_of
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import Difference

_VARIANTS = (*(Variant(Rules(*values)) for values in product(*SWITCHES.values())), FIRST_ENGINE)  # type: ignore[arg-type]
_GUESSES_BACK = 3
_MOST_CHANGED_GUESSES = 8
_MOST_ATTEMPTS = 48


class _DeadEnd(NamedTuple):
    """A reading that failed at `move`, with the switches that had had a say by then."""

    move: int
    met: dict[str, str | int]
    changed: frozenset[int]

    def rules_out(self, variant: Variant, changed: frozenset[int]) -> bool:
        same_guesses = all(move > self.move for move in changed ^ self.changed)
        return same_guesses and self.met.items() <= variant.values().items()


def best_replayer(transcript: Transcript, states: Sequence[Facts]) -> tuple[Replayer, Difference | None]:
    """Return the replayer that got furthest, and the difference that stopped it, if any."""
    search = Search(transcript)
    difference = search.follow(states)
    return search.best, difference


def played_hand(transcript: Transcript, move: int) -> PlayedHand | None:
    """Return the hand that the engine scored for a move, with its arithmetic, if the replay gets that far."""
    if transcript.moves[move].tool != "play_hand":
        return None
    states = facts_of(transcript.states())
    best = best_replayer(transcript, states)[0]
    replayer = Replayer(transcript, best.changed, variant=best.variant, explain=True)
    replayer.follow(states, until=move + 1)
    return replayer.game.last_play if replayer.game and replayer.last_made == move else None


class Search:
    """The search through one game's readings. `best` is the one that has got furthest.

    The game's moves and states may grow between calls of `follow`, which goes on from where it stopped.
    """

    def __init__(self, game: Followed, first: Variant = PINNED) -> None:
        self.best = Replayer(game, variant=first)
        self._failures: list[_DeadEnd] = []
        self._guesses_left = _MOST_CHANGED_GUESSES

    def follow(self, states: Sequence[Facts]) -> Difference | None:
        """Return the difference that no reading gets past, if there is one, with its likely cause."""
        difference = self._attempt(self.best, states)
        while difference:
            for other in self._others(self.best):
                found = self._attempt(other, states)
                if not found or found.move > difference.move:
                    self.best, difference = other, found
                    break
            else:
                break
        return difference and with_cause(self.best, states, difference)

    def _attempt(self, replayer: Replayer, states: Sequence[Facts]) -> Difference | None:
        if difference := replayer.follow(states):
            self._failures.append(_DeadEnd(difference.move, replayer.met(), replayer.changed))
        return difference

    def _others(self, best: Replayer) -> Iterator[Replayer]:
        """Yield the readings not yet ruled out: the nearest variants first, and an older engine last."""
        held = best.variant.values().items()
        variants = sorted(_VARIANTS, key=lambda it: (it.engine < best.variant.engine, len(it.values().items() - held)))
        for changed in self._guesses(best):
            for variant in variants:
                if len(self._failures) >= _MOST_ATTEMPTS:
                    return
                if not any(failure.rules_out(variant, changed) for failure in self._failures):
                    yield Replayer(best.transcript, changed, variant=variant)

    def _guesses(self, best: Replayer) -> Iterator[frozenset[int]]:
        """Yield its guesses as they are, and then with each of the latest changed."""
        yield best.changed
        for move in reversed(best.guesses[-_GUESSES_BACK:]):
            if self._guesses_left:
                self._guesses_left -= 1
                yield best.changed | {move}
