"""A referee at the engine is a referee at the practice table."""

import pytest

from runner.games.practice import PracticeLink
from runner.players.baselines import BASELINES
from shared_scoring.game import Game
from shared_scoring.referee.faults import GameFault
from shared_scoring.referee.referee import Referee
from shared_scoring.referee.turn import Decision, Turn

TRIES = [
    Decision(tool="use_consumable", args={"consumable": 0}),
    Decision(tool="shop_buy", args={"voucher": 0}),
    Decision(tool="shop_reroll"),
    Decision(tool="skip_blind"),
    Decision(tool="discard", args={"cards": [99]}),
]


@pytest.mark.parametrize("seed", ["BENCH01", "BENCH02", "BENCH03"])
def test_every_state_and_refusal_is_the_tables(seed):
    link, player = PracticeLink(), BASELINES["greedy"]()
    table, engine = Referee(link.start(seed, "RED", "WHITE"), link.act), PracticeLink().referee(seed, "RED", "WHITE")
    refusals = set()
    for step in range(160):
        if not table.state.legal_actions:
            break
        decision = TRIES[step // 2 % len(TRIES)] if step % 2 else player.decide(Turn(state=table.state, target_ante=8))
        refusal = table.attempt(decision)
        assert (engine.attempt(decision), engine.state) == (refusal, table.state)
        refusals.add(refusal and refusal.split()[0])
    assert refusals >= {None, "NOT_NOW"}
    assert refusals & {"BAD_REQUEST", "NOT_ALLOWED"}, "the engine itself refused a move"


def test_a_crash_of_the_engine_is_the_games_fault_at_both(monkeypatch):
    link = PracticeLink()
    referees = Referee(link.start("CRASH", "RED", "WHITE"), link.act), PracticeLink().referee("CRASH", "RED", "WHITE")
    monkeypatch.setattr(Game, "apply", lambda game, act: 1 / 0)
    for referee in referees:
        with pytest.raises(GameFault, match="answered `select` with INTERNAL_ERROR: ZeroDivisionError"):
            referee.move("select_blind", {})
