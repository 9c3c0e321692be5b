"""Record the game that the Live page's demo shows: `python scripts/record_demo.py [SEED]`.

The `greedy` baseline plays it on the engine.
"""

import sys
from pathlib import Path

import msgspec

from runner.players.baselines import BASELINES
from server.live.demo import RecordedGame
from shared_scoring.game import Game
from shared_scoring.referee.engine import EngineReferee
from shared_scoring.referee.journal import Began, Build, Decided, Moved
from shared_scoring.referee.record import GameLimits, GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import Config
from shared_scoring.version import ENGINE_VERSION

FILE = Path(__file__).resolve().parents[1] / "server" / "live" / "demo_game.json"
SEED = "DEMO6"


def record_game(seed: str) -> RecordedGame:
    """Play one game to its end, and keep its moves with their reasons."""
    player, config = BASELINES["greedy"](), Config(seed=seed, deck="RED", stake="WHITE", target_ante=8)
    seat = EngineReferee(Game(seed, config.deck, config.stake))
    record = GameRecord(
        Began(format=0, game_id="demo", ts=0, build=Build("", ""), model=player.model, config=config, state=seat.state)
    )
    decisions = []
    while not (ending := record.ending(GameLimits())):
        decision = player.decide(record.turn)
        seat.move(decision.tool, decision.args)
        record.add(Decided(ts=0, elapsed_ms=0, decision=decision))
        record.add(Moved(elapsed_ms=0, state=seat.state))
        decisions.append(Decision(tool=decision.tool, args=decision.args, reasoning=decision.reasoning))
    return RecordedGame(player.model, config, ENGINE_VERSION, ending.outcome, decisions)


if __name__ == "__main__":
    game = record_game(sys.argv[1] if sys.argv[1:] else SEED)
    FILE.write_bytes(msgspec.json.encode(game).replace(b'{"tool":', b'\n{"tool":') + b"\n")  # a move a line
    print(f"{FILE}: {len(game.decisions)} moves, {game.outcome}")
