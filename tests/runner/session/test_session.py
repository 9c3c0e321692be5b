"""A bench and a `GameClient` record a game alike."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from runner import GameClient
from runner.players.baselines import BASELINES
from runner.session.transcript_files import read_transcript
from shared_scoring.verify import verify

BENCH = ("bench", "naive", "--game", "practice", "--seeds", "BENCH01", "--runs-per-seed", 1, "--runs-dir", "bench")


def kept(folder):
    """All that does not depend on who played, or when."""
    [path] = Path(folder).glob("*.json.gz")
    transcript = read_transcript(path).transcript
    return {
        "config": transcript.config,
        "moves": [(move.state, move.tool, move.args, move.illegal) for move in transcript.moves],
        "record": replace(transcript.run_record, game_id="game", model="player", ts=0, duration_ms=0),
        "outcome": verify(transcript).outcome,
        "journals": list(Path(folder).glob("*.jsonl")),
    }


@pytest.mark.parametrize(("limit", "outcome"), [(3, "cap"), (0, "lost")])
def test_both_end_a_game_in_the_same_way(runner, limit, outcome):
    Path("balatro.config.json").write_text(json.dumps({"maxDecisionsPerGame": limit}))
    assert runner(*BENCH).exit_code == 0
    player = BASELINES["naive"]()
    with GameClient("practice", runs_dir="client") as client:
        client.start_run("BENCH01")
        while client.get_valid_actions():
            decision = player.decide(client.turn)
            usage = {name: getattr(decision, name) for name in ("tokens_in", "tokens_out", "cost_usd")}
            client.execute_action({"tool": decision.tool, "args": decision.args} | usage)
    game = kept("bench")
    assert game == kept("client")
    assert (client.outcome, game["outcome"], game["journals"]) == (outcome, outcome, [])
    assert len(game["moves"]) == limit or not limit
    assert "1 of 1 games are already played" in runner(*BENCH).output
