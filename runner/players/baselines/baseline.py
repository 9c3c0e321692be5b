"""What makes a player of a rule for choosing moves."""

from collections.abc import Callable
from typing import Any

from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import Model, State


def move(tool: str, why: str, **args: Any) -> Decision:
    return Decision(tool=tool, args=args, reasoning=why, tokens_in=0, tokens_out=0, cost_usd=0.0)


def move_on(state: State) -> Decision:
    """The move that leaves this phase, and that no game refuses."""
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
    def __init__(self, name: str, choose: Callable[[State], Decision | None]) -> None:
        self.model = Model(name=name, base_url_host="local", model_id=f"baseline/{name}", mode="tools")
        self._choose = choose

    def decide(self, turn: Turn) -> Decision:
        """After a refusal the rule would only choose the same again, so it is not asked."""
        return (None if turn.last_error else self._choose(turn.state)) or move_on(turn.state)

    def close(self) -> None:
        """It holds nothing open."""
