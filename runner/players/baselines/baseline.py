"""What makes a player of a rule for choosing moves, and the simplest such rule, `naive`."""

from collections.abc import Callable
from typing import Any

from runner.players.baselines.plays import PossiblePlay, plays, value_of
from shared_scoring.catalog.cards import HANDS
from shared_scoring.leaderboard.setups import BASELINE_PREFIX
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import Model, State

_STRONGEST_FIRST = list(HANDS)


def move(tool: str, why: str, **args: Any) -> Decision:
    """Return a decision that cost nothing."""
    return Decision(tool=tool, args=args, reasoning=why, tokens_in=0, tokens_out=0, cost_usd=0.0)


def move_on(state: State) -> Decision:
    """Return the move that leaves this phase, and that no game refuses."""
    if "play_hand" in state.legal_actions:
        cards = sorted(state.hand_cards, key=lambda card: not card.forced)[:5]
        return move("play_hand", "Play the first cards.", cards=sorted(card.index for card in cards))
    if "pack_pick" in state.legal_actions:
        return move("pack_pick", "Take nothing.", skip=True)
    if "next_round" in state.legal_actions:
        return move("next_round", "Leave the shop.")
    if "cash_out" in state.legal_actions:
        return move("cash_out", "Collect the payout.")
    return move("select_blind", "Play the next blind.")


class Baseline:
    """A player that follows a rule. Its id is all that tells its entry, so a rule that changes needs a new name."""

    def __init__(self, name: str, choose: Callable[[State], Decision | None]) -> None:
        self.model = Model(name=name, base_url_host="local", model_id=f"{BASELINE_PREFIX}{name}", mode="tools")
        self._choose = choose

    def decide(self, turn: Turn) -> Decision:
        """Return the rule's move. After a refusal it would only choose the same again, so it is not asked."""
        return (None if turn.last_error else self._choose(turn.state)) or move_on(turn.state)

    def close(self) -> None:
        """It holds nothing open."""


def choose_naively(state: State) -> Decision | None:
    """Play the best plain poker hand, and never discard, skip or shop. This is the floor of the board."""
    if "play_hand" not in state.legal_actions or not state.hand_cards:
        return None
    best = max(plays(state.hand_cards), key=_strength)
    return move("play_hand", f"The best hand here is {best.name}.", cards=best.indices)


def _strength(play: PossiblePlay) -> tuple[int, int]:
    return -_STRONGEST_FIRST.index(play.name), sum(map(value_of, play.scoring))
