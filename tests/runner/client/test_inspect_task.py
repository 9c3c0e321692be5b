"""The Inspect task, with the real package and its mock model."""

import gzip
import importlib
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from runner import GameClient
from runner.players.llm.prompt import load_prompt
from runner.session.transcript_files import read_transcript
from runner.table import Table, TableServer
from shared_scoring.leaderboard.setups import body_digest
from shared_scoring.verify import verify
from tests.boards import board_client
from tests.runner.client.agents import verdict_of
from tests.runner.client.routes import BOTCHES, MOVES, REFUSALS, ROUTES, SEED, WORDS, serve

# Collecting garbage would take half of the time in which Inspect starts.
PROGRAM = "import gc, runpy; gc.disable(); runpy.run_module('tests.runner.client.inspect_evals', run_name='__main__')"


@pytest.fixture(scope="module")
def evals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    with TableServer(Table().call, 0) as table, serve() as base_url:
        threading.Thread(target=table.serve_forever, args=[0.01], daemon=True).start()
        (folder / "balatro.config.json").write_text(json.dumps({"basePort": table.port}))
        command = [sys.executable, "-c", PROGRAM, "results.json", base_url]
        env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[3]), "INSPECT_DISPLAY": "none"}
        subprocess.run(command, cwd=folder, env=env, check=True, timeout=300)
        table.shutdown()
    return SimpleNamespace(folder=folder, **json.loads((folder / "results.json").read_text()))


def games(evals, name, folder=None):
    """Each sample's score, its transcript's file, and the transcript."""
    result = getattr(evals, name)
    assert result["status"] == "success"
    for sample in result["samples"]:
        path = evals.folder / (folder or name) / sample["score"]["metadata"]["transcript"]
        yield sample["score"]["value"], path, read_transcript(path).transcript


def test_each_seed_and_epoch_is_a_game_that_a_board_scores_the_same(evals):
    played = list(games(evals, "matrix"))
    assert sorted(game.config.seed for _, _, game in played) == ["7", "7", "BENCH01", "BENCH01"]
    assert len({path for _, path, _ in played}) == 4
    assert any(score for score, _, _ in played)
    accepted = {}
    with board_client() as board:
        for score, path, game in played:
            assert (game.config.game, game.config.deck, game.config.target_ante) == ("practice", "BLUE", 1)
            assert verdict_of(path).score == score
            body = gzip.decompress(path.read_bytes())
            reply = board.post("/api/runs", content=body, headers={"Content-Type": "application/json"}).json()
            if not reply.get("deduped"):  # the mock plays both epochs alike
                accepted[game.config.seed] = (reply["score"], reply["official"])
    assert accepted == {game.config.seed: (score, False) for score, _, game in played}
    assert not list((evals.folder / "matrix").glob("*.jsonl"))


def test_the_model_gets_our_prompt_and_tools(evals):
    with GameClient("practice") as client:
        client.start_run("BENCH01")
        turn, prompt = client.turn, load_prompt()
    for request, again in zip(evals.bad["requests"], (False, True), strict=False):
        assert request == {
            "messages": [message["content"] for message in prompt.messages(turn, "tools", again=again)],
            "tools": list(prompt.offered(turn)),
            "choice": "any" if again else "auto",
        }


def test_the_model_its_setup_and_its_usage_are_recorded_without_its_key(evals):
    _, path, game = next(games(evals, "matrix"))
    model, settings, move = game.model, game.model.settings, game.moves[0]
    assert (model.model_id, model.prompt_hash, model.mixed) == ("mockllm/model", load_prompt().hash, False)
    assert (settings.temperature, settings.max_tokens, settings.reasoning_effort) == (0.5, 16, "low")
    assert settings.extra_body == body_digest({"inspect": {}})
    others = {"top_k": 5, "model_args": {"emulate_tools": True}}
    assert next(games(evals, "bad"))[2].model.settings.extra_body == body_digest({"inspect": others})
    assert (move.tokens_in, move.tokens_cached, move.tokens_out, move.tokens_reasoning) == (140, 40, 10, 4)
    assert (move.cost_usd, move.served.model, move.reasoning) == (None, "served-model", "my key is [hidden]")
    assert b"given-only" not in gzip.decompress(path.read_bytes())


def test_a_bad_reply_is_an_illegal_move(evals):
    [(score, path, game)] = games(evals, "bad")
    assert [move.tool for move in game.moves] == ["no_tool_call", "parse_error", "no_tool_call", "play_hand"]
    assert all(move.illegal for move in game.moves)
    assert (game.moves[0].tokens_in, game.moves[0].diagnostic["askedAgain"]) == (280, True)
    assert (verdict_of(path).outcome, score) == ("stuck", 0)


def test_a_limit_of_inspects_pauses_the_game_which_is_scored_as_it_stands(evals):
    [(score, path, game)] = games(evals, "limited")
    assert (len(game.moves), game.run_record.error) == (2, "it reached Inspect's token limit")
    assert verdict_of(path).score == score
    assert len(list(path.parent.glob("*.jsonl"))) == 1


def test_a_providers_failure_costs_no_move_and_the_game_is_resumed(evals):
    paused = read_transcript(evals.folder / "paused.json.gz").transcript
    assert (evals.failed["status"], len(paused.moves), paused.run_record.outcome) == ("error", 1, "error")
    assert "4711" not in paused.run_record.error
    [(_, path, game)] = games(evals, "resumed", "paused")
    assert (game.run_record.game_id, verdict_of(path).tally.illegal_actions) == (paused.run_record.game_id, 0)
    assert len(evals.resumed["requests"]) == len(game.moves) - 1


@pytest.mark.parametrize("reason", ["model_length", "content_filter"])
def test_an_error_that_inspect_returns_as_an_answer_costs_no_move(evals, reason):
    [path] = (evals.folder / reason).glob("*.json.gz")
    game = read_transcript(path).transcript
    assert (getattr(evals, reason)["status"], len(game.moves), game.run_record.outcome) == ("error", 1, "error")
    assert b"Account 4711" not in gzip.decompress(path.read_bytes())


def test_a_botched_call_that_is_raised_from_a_stream_is_one_illegal_move(evals):
    [(_, path, game)] = games(evals, "streamed")
    assert [move.tool for move in game.moves] == ["parse_error", "select_blind"]
    assert b"for 4711" not in gzip.decompress(path.read_bytes())


def test_a_server_that_cannot_return_calls_costs_no_move(evals):
    assert (evals.no_parser["status"], len(evals.no_parser["requests"])) == ("error", 3)
    assert not list((evals.folder / "no_parser").glob("*.json*"))


def test_one_model_earns_one_score_by_every_route(evals, runner):
    Path("balatro.config.json").write_text(json.dumps({"maxDecisionsPerGame": MOVES}))
    with serve() as base_url:
        settings = {"SEEDS": SEED, "RUNS_PER_SEED": "1", "RUNS_DIR": "routes"}
        for route in ROUTES:
            settings |= {
                "BASE_URL": base_url.format(route),
                "MODEL_API": "responses" if "responses" in route else "chat",
            }
            runner("bench", "--game", "practice", MODEL=f"bench-{route}", **settings)
    results = {}
    for path in [*Path("routes").glob("*.json*"), *(evals.folder / "routes").glob("*.json*")]:
        if path.suffix != ".gz":
            assert WORDS not in path.read_text(), path.name
            continue
        assert WORDS.encode() not in gzip.decompress(path.read_bytes()), path.name
        game = read_transcript(path).transcript
        verdict = verify(game)
        results[game.model.model_id.rpartition("/")[2]] = (
            verdict.outcome,
            verdict.score,
            verdict.tally.illegal_actions,
        )
    score = results["bench-openai"][1]
    expected = dict.fromkeys(BOTCHES, ("cap", score, MOVES // 2)) | dict.fromkeys(REFUSALS, ("error", 0, 0))
    assert score > 0
    assert results == {f"{by}-{route}": result for route, result in expected.items() for by in ("bench", "inspect")}


def test_samples_take_turns_at_an_attached_game(evals):
    assert [verdict_of(path).tally.actions for _, path, _ in games(evals, "attached")] == [2, 2]


def test_bad_arguments_are_named(evals):
    deck, game = evals.refusals
    assert deck.startswith("deck in the task's arguments")
    assert game.endswith("use one of practice, attach, spawn")


def test_without_inspect_the_module_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "inspect_ai", None)
    with pytest.raises(ModuleNotFoundError, match=r'pip install "inspect-ai>=.*,<'):
        importlib.import_module("runner.client.inspect_task")
