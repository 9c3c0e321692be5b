"""Each setup has a matrix of its own, and a paused game keeps the setup that it began with."""

import gzip
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from runner.bench import player_config
from runner.client.game_client import GameClient
from runner.faults import RunnerFault
from runner.players.llm.prompt import BUILT_IN
from runner.privacy import Scrubber
from runner.session.folder import GameKey
from runner.session.journal import read_journal
from runner.session.transcript_files import read_transcript
from shared_scoring.leaderboard.setups import setup_of
from shared_scoring.referee.journal import OTHER_SETUP, Decided
from shared_scoring.referee.record import Ending
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript import schema
from shared_scoring.verdict import Track
from tests.providers import Raw, as_response, json_reply, scripted_provider, text_reply, tool_reply

BENCH, LIVE = ("bench", "--game", "practice"), ("live", "--no-viewer", "--game", "practice")
MOVES = 3  # all illegal, after which a game is stuck


def refusal(message, status=400):
    return Raw(status, {"error": {"message": message}})


@pytest.fixture
def provider():
    """`instead` may answer in the model's place. `paid` holds the requests that got a move."""

    def answer(request, headers):
        if reply := provider.instead(request):
            return reply
        provider.paid.append(request)
        return (tool_reply if "tools" in request else json_reply)("cash_out")

    with scripted_provider(answer) as provider:
        provider.instead, provider.paid = lambda request: None, []
        Path(".env").write_text(f"BASE_URL={provider.base_url}\nMODEL=acme/m\nSEEDS=A\nRUNS_PER_SEED=1\nRUNS_DIR=runs")
        Path("balatro.config.json").write_text(json.dumps({"maxConsecutiveIllegal": MOVES}))
        yield provider


@pytest.fixture
def prompts():
    shutil.copytree(BUILT_IN, "mine")
    with Path("mine/system.j2").open("a") as system:
        system.write("\nBe bold.")
    return "--prompt-dir", "mine"


def games():
    transcripts = [read_transcript(path).transcript for path in Path("runs").glob("*.json.gz")]
    return sorted(transcripts, key=lambda game: game.run_record.ts)


def setups():
    return {setup_of(game.model, game.code_hash) for game in games()}


def temperatures(provider):
    return [request.get("temperature") for request in provider.paid]


def pause(runner, provider, *options):
    """After one move."""
    usual, last = provider.instead, len(provider.paid) + 1
    provider.instead = lambda request: refusal("no credit", 402) if len(provider.paid) == last else usual(request)
    assert runner(*BENCH, *options).exit_code == 1
    provider.instead = usual


def as_first_release(key="acme/m"):
    """Give the folder's one game the name and fields that release 0.5.0 gave it."""
    name = GameKey(key, Track("practice", "RED", "WHITE", 12), "A", 0).name
    code = schema._FIRST_CODE if key == "acme/m" else "sha256:" + "1" * 64
    [path] = Path("runs").glob("*.json.gz")
    body = json.loads(gzip.decompress(path.read_bytes())) | {"codeHash": code}
    body["model"] = {key: value for key, value in body["model"].items() if key not in ("promptHash", "askedSettings")}
    path.rename(f"runs/{name}.json.gz").write_bytes(gzip.compress(json.dumps(body).encode()))
    for path in list(Path("runs").glob("*.jsonl")):
        first, rest = path.read_text().split("\n", 1)
        began = json.loads(first) | {"build": {"evalVersion": "0.5.0", "codeHash": code}}
        del began["model"]["promptHash"]
        path.rename(f"runs/{name}.journal.jsonl").write_text(f"{json.dumps(began)}\n{rest}")


def test_each_setup_has_a_matrix_and_an_entry_of_its_own(runner, provider, prompts, monkeypatch):
    changes = [("MODEL_NAME", "m"), ("MODEL_MODE", "json"), ("MODEL_TEMPERATURE", "0"), ("MODEL_MAX_TOKENS", "99")]
    for change, options in [*((change, ()) for change in changes), (changes[0], prompts)]:
        with monkeypatch.context() as patch:
            patch.setenv(*change)
            assert "0 of 1 games are already played" in runner(*BENCH, *options).output
            assert "1 of 1 games are already played" in runner(*BENCH, *options).output
    assert (len(setups()), len(provider.paid)) == (5, 5 * MOVES)


@pytest.mark.parametrize(("command", "own"), [(LIVE, []), (BENCH, [0] * MOVES)])
def test_a_paused_game_keeps_its_setup_and_counts_for_it(runner, provider, monkeypatch, command, own):
    monkeypatch.setenv("MODEL_TEMPERATURE", "1.5")
    pause(runner, provider)
    with monkeypatch.context() as patch:
        patch.setenv("MODEL_TEMPERATURE", "0")
        patch.setenv("MODEL_MODE", "json")
        result = runner(*command)
    assert result.exit_code == 0 and "the setup that it began with" in result.output and "1.5" in result.output
    assert "1 of 1 games are already played" in runner(*BENCH).output
    assert temperatures(provider) == [1.5] * MOVES + own
    assert all("tools" in request for request in provider.paid[:MOVES])
    model = games()[0].model
    assert (model.settings.temperature, model.mode, model.mixed) == (1.5, "tools", False)


@pytest.mark.parametrize(("later", "mixed"), [('{"b": 1, "a": "team-9041"}', False), ('{"a": "team-9042"}', True)])
def test_a_paused_game_knows_its_extra_body_only_by_its_digest(runner, provider, monkeypatch, later, mixed):
    provider.instead = lambda request: provider.paid.append(request) or tool_reply("cash_out") | {"model": "m-0102"}
    monkeypatch.setenv("MODEL_EXTRA_BODY", '{"a": "team-9041", "b": 1}')
    pause(runner, provider)
    [journal] = Path("runs").glob("*.jsonl")
    assert "team-" not in journal.read_text()
    monkeypatch.setenv("MODEL_EXTRA_BODY", later)
    assert runner(*LIVE).exit_code == 0
    [game] = games()
    assert (game.model.mixed, [move.served.model for move in game.moves]) == (mixed, ["m-0102"] * MOVES)


def test_a_paused_game_of_another_model_effort_or_seed_is_left_alone(runner, provider, monkeypatch):
    pause(runner, provider)
    for change in [("MODEL", "acme/other"), ("MODEL_REASONING_EFFORT", "high"), ("SEEDS", "B")]:
        with monkeypatch.context() as patch:
            patch.setenv(*change)
            assert runner(*BENCH).exit_code == 0
    assert len(games()[0].moves) == 1


@pytest.mark.parametrize("gone", [False, True])
def test_a_paused_game_finds_its_prompt_folder_or_is_mixed(runner, provider, prompts, gone):
    pause(runner, provider, *prompts)
    if gone:
        shutil.rmtree("mine")
    result = runner(*LIVE)
    [game] = games()
    assert (result.exit_code, game.model.mixed, "mixed" in result.output) == (0, gone, gone)
    assert ["Be bold." in str(request) for request in provider.paid] == [True, not gone, not gone]


def test_a_prompt_that_got_no_answer_mixes_nothing(runner, provider, prompts):
    pause(runner, provider, *prompts)
    Path("mine").rename("away")
    provider.instead = lambda request: refusal("no credit", 402)
    runner(*LIVE)
    Path("away").rename("mine")
    provider.instead = lambda request: None
    assert (runner(*LIVE).exit_code, games()[0].model.mixed) == (0, False)


def test_a_game_whose_own_settings_are_now_refused_finishes_as_mixed(runner, provider, monkeypatch):
    pause(runner, provider)
    monkeypatch.setenv("MODEL_MAX_TOKENS", "99")
    provider.instead = lambda request: refusal("your balance is too low")
    assert (runner(*LIVE).exit_code, games()[0].model.mixed) == (1, False)
    provider.instead = lambda request: request["max_tokens"] > 99 and refusal("the context is too long")
    result = runner(*LIVE)
    assert (result.exit_code, "mixed" in result.output, games()[0].model.mixed) == (0, True, True)


@pytest.mark.parametrize(
    ("status", "words"),
    [(413, "Limit 8000"), (402, "Add credit, or ask for fewer max_tokens"), (429, "Request too large for m")],
)
def test_a_lower_token_limit_lets_a_paused_game_finish(runner, provider, monkeypatch, status, words):
    pause(runner, provider)
    provider.instead = lambda request: request["max_tokens"] > 99 and refusal(words, status)
    refused = runner(*LIVE)
    assert (refused.exit_code, "MODEL_MAX_TOKENS" in refused.output) == (1, True)
    monkeypatch.setenv("MODEL_MAX_TOKENS", "99")
    assert (runner(*LIVE).exit_code, [game.model.mixed for game in games()]) == (0, [True])


def test_a_switch_to_the_responses_api_survives_a_pause_and_splits_nothing(runner, provider, monkeypatch):
    replies = [refusal("use /v1/responses"), as_response(tool_reply("cash_out")), refusal("org-Acme1 is out", 402)]
    provider.instead = lambda request: replies.pop(0) if replies else as_response(tool_reply("cash_out"))
    assert "org-Acme1" in runner(*BENCH).output
    assert games()[0].run_record.error == "no answer from acme/m: error 402 (check the account's credit)"
    assert runner(*BENCH).exit_code == 0
    assert provider.paths == ["/v1/chat/completions"] + ["/v1/responses"] * (MOVES + 1)
    provider.instead = lambda request: None
    monkeypatch.setenv("MODEL_API", "chat")
    assert "1 of 2 games are already played" in runner(*BENCH, "--runs-per-seed", 2).output
    assert ([game.model.mixed for game in games()], len(setups())) == ([False, False], 1)


def test_settings_refused_in_one_game_of_a_bench_stay_refused_and_split_nothing(runner, provider):
    replies = [refusal("temperature is not supported"), refusal("max_tokens is unsupported: max_completion_tokens")]
    replies += [text_reply("Hm."), refusal("tool_choice is not supported")]
    provider.instead = lambda request: replies and replies.pop(0)
    pause(runner, provider)
    runner(*BENCH, "--runs-per-seed", 2)
    assert "2 of 2 games are already played" in runner(*BENCH, "--runs-per-seed", 2).output
    sent = [sorted(set(request) - {"model", "messages", "tools"}) for request in provider.paid]
    assert (
        sent
        == [["max_completion_tokens", "store"]] * MOVES
        + [["max_tokens", "store", "temperature", "tool_choice"]] * MOVES
    )
    assert [(game.model.settings.temperature, game.model.mixed) for game in games()] == [(None, False), (0.3, False)]
    assert len(setups()) == 1


@pytest.mark.parametrize("paused", [False, True])
@pytest.mark.parametrize("kind", ["plain", "temperature refused", "own prompts"])
def test_the_first_releases_games_are_not_played_again(runner, provider, prompts, monkeypatch, paused, kind):
    options, key = (), "acme/m"
    if kind == "own prompts":
        files = [
            (f"runner/prompts/{p.relative_to('mine').as_posix()}", p.read_bytes()) for p in Path("mine").rglob("*.j2")
        ]
        options, key = prompts, f"acme/m prompts {hashlib.sha256(repr(sorted(files)).encode()).hexdigest()[:6]}"
    if kind == "temperature refused":
        provider.instead = lambda request: "temperature" in request and refusal("temperature is not supported")
    pause(runner, provider, *options) if paused else runner(*BENCH, *options)
    monkeypatch.setattr(schema, "_FIRST_PROMPT", games()[0].model.prompt_hash)
    as_first_release(key)
    assert runner(*BENCH, *options).exit_code == 0
    assert "1 of 1 games are already played" in runner(*BENCH, *options).output
    assert (len(provider.paid), [game.model.mixed for game in games()]) == (MOVES, [False])
    monkeypatch.setenv("MODEL_MAX_TOKENS", "99")
    assert "0 of 1 games are already played" in runner(*BENCH, *options).output


def test_a_game_that_the_first_release_resumed_at_another_temperature_is_mixed(runner, provider):
    pause(runner, provider)
    [path] = Path("runs").glob("*.jsonl")
    path.write_text('"temperature":1.5'.join(path.read_text().rsplit('"temperature":0.3', 1)))
    runner(*LIVE)
    assert games()[0].model.mixed


@pytest.mark.parametrize(("game", "mixed"), [("practice", True), ("hosted", False)])
def test_no_move_takes_a_hosted_game_out_of_its_entry(runner, provider, game, mixed):
    pause(runner, provider)
    [path] = Path("runs").glob("*.jsonl")
    path.write_text(path.read_text().replace('"game":"practice"', f'"game":"{game}"'))
    record = read_journal(path)
    record.add(Decided(ts=1, elapsed_ms=1, decision=Decision(tool="cash_out", diagnostic={OTHER_SETUP: True})))
    assert record.transcript(Ending("stuck"), 2, "Linux").model.mixed == mixed


def test_a_game_paused_under_an_earlier_prompt_finishes_as_mixed(runner, provider, monkeypatch):
    pause(runner, provider)
    as_first_release()
    monkeypatch.setattr(schema, "_FIRST_PROMPT", "sha256:" + "2" * 64)
    assert "recorded as mixed" in runner(*BENCH).output
    assert "1 of 1 games are already played" in runner(*BENCH).output
    assert [(len(game.moves), game.model.mixed) for game in games()] == [(MOVES, True), (MOVES, False)]


AGENT = "def play(state):\n    return {'tool': 'cash_out'}\n"


@pytest.mark.parametrize("player", ["naive", "Cashier.py:play"])
def test_a_new_build_neither_plays_a_programs_games_again_nor_splits_its_entry(runner, provider, monkeypatch, player):
    Path("Cashier.py").write_text(AGENT)
    seeds = [f"BENCH0{number}" for number in range(1, 9)]
    with monkeypatch.context() as earlier:
        earlier.setattr(player_config, "code_hash", lambda **_: "sha256:" + "1" * 64)
        if player != "naive":  # release 0.6.0 did not fold an agent's id in its files' names
            earlier.setattr(player_config.PlayerConfig, "key", property(lambda self: self.model.model_id))
        runner(*BENCH, player, "--seeds", ",".join(seeds[:4]))
    assert "4 of 8 games are already played" in runner(*BENCH, player, "--seeds", ",".join(seeds)).output
    assert (len(games()), len({game.code_hash for game in games()}), len(setups())) == (8, 2, 1)
    [track] = json.loads(runner("leaderboard", "--format", "json").stdout)["tracks"]
    assert [(entry["rank"], entry["scored"]) for entry in track["entries"]] == [(1, 8)]


def test_an_agent_that_changed_is_another_player(runner, provider):
    for source in (AGENT, AGENT.replace("cash_out", "next_round")):
        Path("changing_agent.py").write_text(source)
        assert "0 of 1 games are already played" in runner(*BENCH, "changing_agent.py:play").output
    assert len({game.model.model_id for game in games()}) == 2


def test_a_paused_game_is_renamed_with_its_journal_and_paid_for_once(runner, provider, monkeypatch):
    monkeypatch.setenv("MODEL", "acme/\uff4d")  # which a ranking folds to `acme/m`, and release 0.6.0 did not

    def older_key(self):
        return f"{self.model.model_id} {setup_of(self.model, '').id[:8]}"

    with monkeypatch.context() as earlier:
        earlier.setattr(player_config.PlayerConfig, "key", property(older_key))
        pause(runner, provider)
    assert runner(*BENCH).exit_code == 0
    monkeypatch.setenv("MODEL", "acme/m")
    assert "1 of 1 games are already played" in runner(*BENCH).output
    assert (len(provider.paid), len(games())) == (MOVES, 1)


def test_models_whose_ids_begin_like_keys_have_results_of_their_own(runner, provider, monkeypatch):
    ids = ["xai-grok-4-fast-reasoning", "xai-grok-4-fast-non-reasoning"]
    with monkeypatch.context() as earlier:  # as release 0.6.0 recorded either of them
        earlier.setenv("MODEL", ids[0])
        earlier.setattr(Scrubber, "player", lambda self, model: replace(model, name="[hidden]", model_id="[hidden]"))
        runner(*BENCH)
    for model_id in ids:
        monkeypatch.setenv("MODEL", model_id)
        assert "0 of 1 games are already played" in runner(*BENCH).output
    assert [game.model.model_id for game in games()] == ["[hidden]", *ids]


@pytest.mark.parametrize("command", [BENCH, LIVE])
@pytest.mark.parametrize("model_id", ["acme/sk-Zq7Zq7Zq7Zq7Zq7Zq7", "/home/someone-else/m.gguf"])
def test_no_game_begins_under_an_id_that_would_be_scrubbed(runner, provider, monkeypatch, command, model_id):
    monkeypatch.setenv("MODEL", model_id)
    result = runner(*command)
    assert (result.exit_code, provider.paid, games()) == (1, [], [])
    assert "would be recorded as" in result.output and model_id not in result.output
    with pytest.raises(RunnerFault, match="would be recorded as"):
        GameClient("practice", name=model_id)


def test_a_model_in_ones_own_home_folder_plays(runner, provider, monkeypatch):
    monkeypatch.setenv("MODEL", str(Path.home() / "m.gguf"))
    assert runner(*BENCH).exit_code == 0
    assert games()[0].model.model_id == str(Path("~/m.gguf"))
