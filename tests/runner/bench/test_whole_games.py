"""Runner, scripted provider, practice table and server, playing whole games together."""

import gzip
import json
import lzma
import shutil
from functools import partial
from pathlib import Path

import httpx
import pytest

from runner.games.opening import open_games
from runner.games.pace import DEFAULT_PACE
from runner.players.llm.prompt import load_prompt
from runner.table import Table, serving
from shared_scoring.system.code_hash import code_hash
from shared_scoring.version import ENGINE_VERSION, VERSION
from tests.boards import running_board
from tests.games import honest_body, impossible_body
from tests.providers import Raw, text_reply, tool_reply
from tests.runner.bench.conftest import LIVE, ROOT, script, transcripts, verdicts


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    """It knows this tree as a release, registered or not."""
    hashes = tmp_path_factory.mktemp("releases") / "known_hashes.toml"
    hashes.write_text(
        f'[[release]]\nversion = "{VERSION}"\nhash = "{code_hash()}"\ndate = 2026-01-01\nrevoked = false\n'
    )
    with running_board(KNOWN_HASHES=str(hashes)) as board:
        yield board


def stored(board, model):
    return httpx.get(f"{board.url}/api/games", params={"model": model}).json()["games"]


@pytest.fixture
def real_game(monkeypatch):
    """The practice table, without the mark that gives it away. It has no animations to wait for."""
    monkeypatch.setattr("runner.bench.opening.open_games", partial(open_games, pace=DEFAULT_PACE.without_pauses()))
    table = Table()
    with serving(
        lambda method, params=None: {"status": "ok"} if method == "health" else table.call(method, params)
    ) as port:
        yield port


def test_a_real_game_waits_while_submission_is_off_and_is_then_sent_once(runner, model, board, real_game):
    model.seed = "SHORT"
    options = ("--game", "attach", "--game-port", real_game, "--seeds", model.seed)
    result = runner("live", "--no-viewer", "--no-submit", *options, SUBMIT_URL=board.url, MODEL="acme/waiting")
    assert (result.exit_code, stored(board, "acme/waiting")) == (0, []), result.output
    assert "not submitted" in result.output

    assert "accepted" in runner("submit", SUBMIT_URL=board.url).output
    assert "No run in runs is waiting" in runner("submit", SUBMIT_URL=board.url).output
    assert "would send" in runner("submit", "--dry-run", SUBMIT_URL=f"{board.url}/another").output
    [game] = stored(board, "acme/waiting")
    assert (game["game"], game["evidence"], game["official"], game["flags"]) == ("real", "replayed", True, [])
    assert (game["actions"], game["illegalActions"]) == (len(script(model.seed)), 0)
    assert game["costUsd"] == pytest.approx(0.01 * game["actions"])


def test_a_finished_real_game_is_submitted_by_itself(runner, model, board, real_game):
    model.before_answer = lambda step: tool_reply("cash_out")
    result = runner("bench", "--game", "attach", "--game-port", real_game, SUBMIT_URL=board.url, MODEL="acme/stuck")
    [game] = stored(board, "acme/stuck")
    assert (game["outcome"], game["illegalActions"], game["official"]) == ("stuck", 10, True)
    assert f"{board.url}/game/{game['gameId']}" in result.output


def test_practice_games_and_baselines_are_sent_only_when_named(runner, model, board):
    with serving(Table().call) as port:
        for player in ([], ["naive"]):
            result = runner("bench", *player, "--game", "attach", "--game-port", port, SUBMIT_URL=board.url)
            assert result.exit_code == 0, result.output
    runner("submit", SUBMIT_URL=board.url)
    assert stored(board, "acme/scripted") == stored(board, "baseline/naive") == []
    assert runner("submit", "runs/*.json.gz", SUBMIT_URL=board.url).exit_code == 0
    for game in stored(board, "acme/scripted") + stored(board, "baseline/naive"):
        assert (game["game"], game["evidence"], game["official"]) == ("practice", "replayed", True)


def test_a_bench_plays_only_what_is_missing_and_ranks_as_the_board_does(runner, board):
    bench = ("bench", "naive", "--game", "practice", "--runs-dir", "runs", "--runs-per-seed", 1, "--jobs", 3)
    assert "0 of 2 games are already played" in runner(*bench, "--seeds", "BENCH01,BENCH02", STAKE="red").output
    first = {path: path.stat().st_mtime_ns for path in Path("runs").glob("*.json.gz")}
    result = runner(*bench, STAKE="red")
    assert "2 of 8 games are already played; 6 to play" in result.output
    assert (result.exit_code, len(transcripts())) == (0, 8)
    assert first == {path: path.stat().st_mtime_ns for path in first}

    runner("submit", "runs/*.json.gz", SUBMIT_URL=board.url)
    [row] = httpx.get(f"{board.url}/api?game=practice&stake=RED").json()["leaderboard"]
    [line] = [line for line in runner("leaderboard", "--runs-dir", "runs").output.splitlines() if "naive" in line]
    assert line.split()[:3] == ["1", "naive", f"{row['avgScore']:.1f}"]


def test_a_real_board_agrees_with_verify_and_a_second_submit_stores_nothing(runner, game, board):
    Path("other.xz").write_bytes(lzma.compress(json.dumps(honest_body(seed="BENCH02")).encode()))
    Path("forged.json").write_text(json.dumps(impossible_body()))
    files = (game, "other.xz", "forged.json")
    first, second = (runner("submit", *files, SUBMIT_URL=board.url) for _ in range(2))
    assert first.stdout.endswith("2 accepted, 1 refused\n")
    assert second.stdout.endswith("2 already stored, 1 refused\n")
    assert sorted(game["seed"] for game in stored(board, "test-model")) == ["BENCH01", "BENCH02"]
    offline, refusal = runner("verify", *files).stdout.splitlines(), runner("verify", "--json", files[2]).stdout
    offline[2] = "forged.json: refused: {error} [{code}]".format_map(json.loads(refusal))  # as a board words it
    for online, expected in zip(first.stdout.splitlines(), offline, strict=True):
        assert online.startswith(expected)


def test_a_models_mistakes_cost_points_and_are_explained_to_it(runner, model):
    mistakes = [tool_reply("set", {"money": 99}), tool_reply("play_hand", {"cards": [0, 0]}), *[text_reply("Hmm.")] * 2]
    model.before_answer = lambda step: mistakes.pop(0) if step == 1 and mistakes else None
    assert runner(*LIVE).exit_code == 0
    [body], [verdict] = transcripts(), verdicts(runner)
    errors = [move["illegal"].split()[0] for move in body["moves"] if move["illegal"]]
    assert errors == ["UNKNOWN_TOOL", "DUPLICATE_INDEX", "NO_TOOL_CALL"]
    assert (verdict["evidence"], verdict["legality"]) == ("replayed", 1 - 3 / len(body["moves"]))
    assert body["runRecord"]["costPartial"]
    assert body["runRecord"]["score"] == verdict["score"]


def test_the_deck_is_shown_as_the_round_began(runner):
    runner("live", "greedy", "--game", "practice", "--no-viewer", "--runs-dir", "runs")
    [body] = transcripts()
    rounds = {}
    for state in (move["state"] for move in body["moves"] if move["state"]["state"] == "SELECTING_HAND"):
        assert rounds.setdefault(state["round"], state["deck_cards"]) == state["deck_cards"]
    assert len(set(rounds[1].split())) == 52
    assert rounds[1].split() == sorted(rounds[1].split())


def test_other_prompts_make_another_build_and_another_matrix(runner, model, tmp_path):
    shutil.copytree(ROOT / "runner" / "prompts", tmp_path, dirs_exist_ok=True)
    with (tmp_path / "phases" / "shop.j2").open("a") as template:
        template.write("Spend wisely.")
    runner("bench", "--game", "practice")
    assert "0 of 1 games" in runner("bench", "--game", "practice", "--prompt-dir", tmp_path).output
    assert {body["codeHash"] for body in transcripts()} == {code_hash(), code_hash(prompt_dir=tmp_path)}
    assert {body["model"]["promptHash"] for body in transcripts()} == {load_prompt().hash, load_prompt(tmp_path).hash}
    assert load_prompt().hash != load_prompt(tmp_path).hash


def test_a_baselines_practice_game_records_the_engine_and_no_prompt(runner, model):
    assert runner("bench", "naive", "--game", "practice", "--seeds", "BENCH01", "--runs-per-seed", 1).exit_code == 0
    [body] = transcripts()
    assert body["config"]["engineVersion"] == ENGINE_VERSION
    assert "promptHash" not in body["model"]


def test_with_no_model_it_stops_and_says_what_to_set(runner):
    result = runner(*LIVE, "--runs-dir", "runs")
    assert (result.exit_code, "BASE_URL" in result.output, Path("runs").exists()) == (1, True, False)


def test_planted_secrets_are_never_kept_or_shown(runner, model):
    with Path(".env").open("a") as env:
        env.write("OTHER_TOKEN=hunter2-Zq81-planted\n")
    secrets = ["sk-planted0key0abcdef123456", model.base_url, "hunter2-Zq81-planted", str(Path.home())]
    echo = " and ".join(secrets)
    answers = {
        1: [tool_reply(secrets[0], {"notes": f"next-step-1 {echo}", secrets[2]: [echo]}, reasoning=echo)],
        3: [Raw(401, {"error": {"message": f"bad key: {echo}"}})],
    }
    model.before_answer = lambda step: answers[step].pop() if answers.get(step) else None
    output = runner(*LIVE).output
    kept = [
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for path in Path("runs").glob("*.json*")
    ]
    assert len(kept) == 2
    assert "bad key" in output
    assert [secret for secret in secrets if secret in output or any(secret.encode() in data for data in kept)] == []
    assert transcripts()[0]["model"]["baseURLHost"] == "local"


def test_the_demo_plays_submits_and_catches_a_cheat(runner, monkeypatch):
    pages = []
    monkeypatch.setattr(
        "runner.commands.demo.wait_at", lambda viewer, path: pages.append(httpx.get(viewer.url + path, trust_env=False))
    )
    result = runner("demo", "--port", 0)
    assert result.exit_code == 0, result.output
    [opened] = pages
    assert opened.text.count('<tr class="ranked">') == 2
    assert all(text in opened.text for text in ("greedy", "naive", "practice-note"))
    assert result.output.count("replayed") == 16
    assert "refused" in result.output
    assert "[money_changed]" in result.output
    assert "On the board: ranked" in result.output
    assert [line.split()[0] for line in result.output.splitlines() if "match" in line] == ["passed:", "failed:"]
