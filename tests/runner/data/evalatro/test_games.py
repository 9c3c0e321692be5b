"""What becomes of a stored game."""

import gzip
import json
from pathlib import Path

import pytest

from shared_scoring.system.code_hash import load_releases
from shared_scoring.verify import verify
from tests.games import body_of, honest_body, impossible_body, judge, long_body
from tests.runner.data.evalatro.stores import kept_runs, make_store, runner


def imported(body, *options, **store):
    result = runner("import", make_store([body], **store), *options)
    assert result.exit_code == 0, result.output
    [(transcript, verdict)] = kept_runs().values()
    return transcript, verdict, result.output


def stuck_body():
    moves = honest_body()["moves"][:3]
    refused = {"state": moves[2]["state"], "tool": "no_tool_call", "args": [], "illegal": "no call"}
    body = body_of([*moves[:2], *[refused] * 10], moves[2]["state"])
    body["runRecord"]["outcome"] = "stuck"
    return body


def outage_body():
    moves = long_body("LONG7")["moves"]
    body = body_of(moves[:12], moves[12]["state"])
    body["runRecord"] |= {"outcome": "error", "error": "HTTP 503"}
    return body


GAMES = {
    "lost": honest_body,
    "won": lambda: long_body("LONG7", target_ante=1),
    "stuck": stuck_body,
    "error": outage_body,
}


@pytest.mark.parametrize("outcome", GAMES)
def test_a_game_gets_the_verdict_and_hash_of_its_submission(outcome):
    body = GAMES[outcome]()
    transcript, verdict, _ = imported(body)
    assert verdict == judge(body)
    assert (verdict.outcome, verdict.evidence, verdict.flags) == (outcome, "replayed", ())
    assert (transcript.eval_version, transcript.final_state_derived) == ("imported from Evalatro", True)


def test_it_is_community_whatever_the_store_says():
    transcript, _, output = imported(honest_body())
    assert not verify(transcript, load_releases()).official
    assert "community" in output


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("finalMoney = 77", "the store's finalMoney is 77, but the moves give 4"),
        ("outcome = 'won', won = 1", "the store says won, but the moves leave the game lost"),
    ],
)
def test_a_final_state_that_the_store_contradicts_is_left_out(change, cause):
    transcript, verdict, output = imported(honest_body(), then=f"UPDATE runs SET {change}")
    assert (transcript.last_state, transcript.eval_version) == (None, "imported from Evalatro")
    assert not transcript.final_state_derived
    assert verdict.outcome != "won"
    assert cause in output


def test_a_game_that_the_engine_cannot_follow_keeps_its_outcome_and_gets_no_final_state():
    body = json.loads(json.dumps(honest_body("BENCH01")).replace("BENCH01", "BENCH02"))
    transcript, verdict, output = imported(body)
    assert (transcript.last_state, verdict.outcome, verdict.evidence) == (None, "lost", "consistent")
    assert "the engine cannot follow" in output


def test_the_models_id_comes_from_the_option_or_else_the_settings():
    body = honest_body(model="Sonnet")
    body["model"]["modelId"] = "acme/sonnet-4"
    Path("balatro.config.json").write_text(json.dumps({"models": [{"name": "sonnet", "model": "acme/sonnet-4"}]}))
    assert imported(body)[1].run_hash == judge(body).run_hash

    result = runner("import", "bench.db", "--model-id", "SONNET=acme/other", "--model-id", "typo=x")
    assert "1 updated" in result.stdout
    assert "--model-id names typo" in result.stderr
    assert [verdict.model_id for _, verdict in kept_runs().values()] == ["acme/other"]
    assert "expected NAME=ID" in runner("import", "bench.db", "--model-id", "sonnet").stderr


@pytest.mark.parametrize(("calls", "mode"), [(0, "json"), (1, "tools")])
def test_the_mode_is_told_from_the_tool_calls(calls, mode):
    body = honest_body()
    for move in body["moves"]:
        move["diagnostic"] = {"rawToolCallsCount": calls}
    assert imported(body)[0].model.mode == mode


def test_secrets_are_removed_from_the_run_and_the_report():
    Path(".env").write_text("BASE_KEY=planted0secret0value\nBASE_URL=http://gpu-box.lan:8000/v1\n")
    text = "planted0secret0value at http://gpu-box.lan:8000/v1 in /home/ada/x"
    body = stuck_body()
    body["runRecord"] |= {"error": text, "gameId": text}
    body["moves"][0] |= {"reasoning": text, "args": {"notes": text}, "diagnostic": {"raw": text}, "finishReason": text}
    body["moves"][-1] = body["moves"][-1] | {"tool": text, "illegal": text}
    transcript, _, output = imported(body)
    [path] = Path("runs").glob("*.gz")
    for secret in ("planted0", "gpu-box", "ada/"):
        assert secret not in gzip.decompress(path.read_bytes()).decode() + output + path.name
    assert transcript.moves[0].reasoning == "[hidden] at [hidden] in ~/x"


def test_broken_characters_cost_no_game():
    then = r"""UPDATE moves SET reasoning = CAST(x'61eda0bd' AS TEXT), args = '{"notes": "b\ud83d"}' WHERE id = 1"""
    move = imported(honest_body(), then=then)[0].moves[0]
    assert move.reasoning.startswith("a\ufffd")
    assert move.args == {"notes": "b\ufffd"}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("DELETE FROM moves WHERE seed = 'BAD'", "it has no moves"),
        ("DELETE FROM runs WHERE seed = 'BAD'", "no row in `runs`"),
        ("UPDATE moves SET state = substr(state, 1, 50) WHERE id = 2", "move 2: its `state` is damaged JSON"),
        ("UPDATE moves SET state = '{}' WHERE id = 3", "move 3 is damaged: Object missing required field `state`"),
        ("UPDATE runs SET ts = 'noon' WHERE seed = 'BAD'", "its row in `runs` is damaged"),
        ("UPDATE runs SET model = NULL WHERE seed = 'BAD'", "names no model"),
        ("DELETE FROM moves WHERE id = 3", "refused by the checks: move 2"),
    ],
)
def test_a_bad_game_is_reported_and_the_next_is_imported(damage, cause):
    result = runner("import", make_store([honest_body("BAD"), honest_body("GOOD")], then=damage))
    [line] = [line for line in result.stdout.splitlines() if line.startswith("test-model:BAD:r0: skipped: ")]
    assert cause in line
    assert result.exit_code == 1
    assert list(kept_runs()) == ["test-model:GOOD:r0"]


def test_an_impossible_game_is_skipped_with_the_checks_reason():
    result = runner("import", make_store([impossible_body()]))
    assert judge(impossible_body()).message in result.stdout
    assert not kept_runs()


def test_an_older_store_gives_the_same_run_with_its_usage_unknown():
    without = [f"runs.{name}" for name in ("targetAnte", "outcome", "score", "deck", "stake", "costUsd", "finalMoney")]
    transcript, verdict, output = imported(honest_body(), without=[*without, "moves.diagnostic"])
    original = judge(honest_body())
    assert (verdict.run_hash, verdict.score, verdict.flags) == (original.run_hash, original.score, ())
    assert (transcript.run_record.outcome, verdict.tally.cost_usd) == ("lost", None)
    assert "An older store, without runs.deck" in output
