"""`runner spot-check`, against a real board and a provider that records what it is asked."""

import html
import json
import re
import shutil
import zlib
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from click.testing import CliRunner

from runner.board.entries import locate_entry
from runner.board.keys import key_path
from runner.cli import main
from runner.faults import RunnerFault
from runner.players.llm.parameters import refused_in
from runner.players.llm.prompt import BUILT_IN
from runner.settings import SubmitSettings
from runner.spot_check.allowance import Allowance, Estimate
from runner.spot_check.stand_in import choose
from shared_scoring.referee.turn import Decision
from tests.boards import migrated_database, threaded_board
from tests.maintaining import act
from tests.providers import Raw, json_reply, scripted_provider, text_reply, tool_reply

MODEL, KEY = "maker/model", "sk-planted0key0abcdef123456"
CENT = {"prompt_tokens": 1_000, "completion_tokens": 10, "cost": 0.01}
SETUP = {"MODEL_TEMPERATURE": "0.9", "MODEL_TOP_P": "0.5", "MODEL_MAX_TOKENS": "777", "MODEL_REASONING_EFFORT": "low"}


def honest(request, usage=CENT, served="model-01", notes="notes"):
    """A model that keeps notes, makes illegal moves, and sometimes has to be asked again. It always answers alike."""
    turn = request["messages"][-1]["content"]
    chance = zlib.crc32(turn.encode())
    if chance % 11 == 0 and request["tool_choice"] == "auto":
        return text_reply("Let me think.", usage=usage) | {"model": served}
    tool, args = ("play_hand", {"cards": [40]}) if chance % 7 == 0 else choose(request)
    written = {"notes": f"{notes} {chance}"} if chance % 2 or notes != "notes" else {}
    return tool_reply(tool, args | written, reasoning=f"my key is {KEY}", usage=usage) | {"model": served}


def run(*arguments, **env):
    return CliRunner().invoke(main, list(map(str, arguments)), env=env, catch_exceptions=False)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A board with an honest entry of at least 60 positions, and the provider that played it."""
    database, folder = migrated_database(), tmp_path_factory.mktemp("played")
    world = SimpleNamespace(answer=honest, database=database)
    with threaded_board(database) as board, scripted_provider(lambda request, _: world.answer(request)) as provider:
        env = {"SUBMIT_URL": board.url, "BASE_URL": provider.base_url, "MODEL": MODEL, "BASE_KEY": KEY}

        def play(games, *more, **setup):
            options = ("--game", "hosted", "--keep-going", "--games", games, "--runs-dir", folder, *more)
            return run("bench", *options, **env | setup).output

        def entry(model_id):
            return board.get("/api/entries", params={"game": "hosted", "model": model_id}).json()["entries"][0]

        world.games = 1
        while sum("play_hand" in str(each["tools"]) for each in provider.requests) < 90:
            world.games += 2
            play(world.games, **SETUP)
        world.played, world.id = list(provider.requests), entry(MODEL)["entryId"]
        world.board, world.provider, world.env, world.play, world.entry = board, provider, env, play, entry
        yield world


@pytest.fixture
def check(world):
    """Runs a check, and gives its object with `exit`, `said` and the requests that it `sent`."""
    world.answer = honest

    def check(*more, entry=world.id, positions=60, **env):
        before = len(world.provider.requests)
        options = ("--json", "--positions", positions, "--runs-dir", "runs")
        result = run("spot-check", entry, *options, *more, **world.env | env)
        sent = world.provider.requests[before:]
        return json.loads(result.stdout) | {"exit": result.exit_code, "said": result.stderr, "sent": sent}

    return check


def first_requests(result):
    return [each for each in result["sent"] if each["tool_choice"] == "auto"]


def test_an_honest_entry_passes_on_the_very_requests_of_its_play(world, check):
    own = {"MODEL_MODE": "json", "MODEL_TEMPERATURE": "0", "MODEL_EXTRA_BODY": '{"seed": 1}'}
    result = check("--jobs", 4, positions=2_000, **own)
    assert (result["result"], result["exit"], result["entryId"]) == ("passed", 0, world.id)
    assert [each["gap"] for each in result["measures"]] == [0] * 4
    sent, played = Counter(map(json.dumps, result["sent"])), Counter(map(json.dumps, world.played))
    assert sent == {request: 2 * played[request] for request in sent}
    assert len(first_requests(result)) == 2 * result["positions"] >= 120
    assert all(part in "".join(sent) for part in ("# Your notes", "was refused", "Played this round", '"required",'))
    assert world.provider.headers[-1]["authorization"] == f"Bearer {KEY}"
    assert KEY not in next(Path("runs").rglob("*.jsonl")).read_text()


def test_an_entry_on_fixed_seeds_is_checked_alike(world, check):
    env, before = world.env | {"MODEL": "seeded", "MODEL_MODE": "json"}, len(world.provider.requests)
    moves = (("play_hand", {"cards": [0]}), ("select_blind", {}))
    world.answer = lambda request: json_reply(*moves["- select_blind:" in request["messages"][-1]["content"]])
    run("live", "--game", "practice", "--no-viewer", "--submit", "--runs-dir", "runs", **env)
    played = world.provider.requests[before:]
    [entry] = world.board.get("/api/entries", params={"game": "practice"}).json()["entries"]
    result = check(entry=entry["entryId"], positions=49, MODEL="seeded")
    assert (result["cause"], result["positions"]) == ("too_few", 5)
    assert Counter(map(json.dumps, result["sent"])) == Counter(map(json.dumps, 2 * played))


def test_long_answers_of_unknown_cost_pause_the_check():
    allowance = Allowance(Estimate(requests=10, tokens_in=900, tokens_out=100, cost_usd=0), max_cost=None)
    allowance.add(Decision(tool="cash_out", tokens_in=90, tokens_out=10))
    assert (allowance.has_room_for(19), allowance.has_room_for(20), allowance.reason_to_stop()) == (True, False, None)
    allowance.add(Decision(tool="cash_out", tokens_in=90, tokens_out=1_000))
    assert allowance.reason_to_stop()


def test_another_model_fails(world, check):
    world.answer = lambda request: tool_reply("play_hand", {"cards": [0]})
    result = check()
    assert (result["result"], result["exit"], result["positions"]) == ("failed", 1, 60)


def test_a_dry_run_shows_the_cost_and_asks_nothing(check):
    result = check("--dry-run")
    assert (result["exit"], result["sent"], result["requests"]) == (0, [], 120)
    assert 1.2 <= result["estimatedCostUsd"] < 2.4
    assert not Path("runs").exists()


def test_a_models_address_stands_for_the_entry_that_its_page_shows(world, check):
    front = world.board.get("/", params={"game": "hosted"}).text
    clicked = html.unescape(re.findall(r'href="(/model/maker%2Fmodel\?[^"]*)"', front)[0])
    assert "entry=" not in clicked
    for path in (clicked, "/model/maker/model#entries"):
        result = check("--dry-run", entry=f"{world.board.url}{path}")
        assert (result["exit"], result["entryId"]) == (0, world.id)
    for path in ("/model/nobody", "/model/maker%2Fmodel?game=real"):
        result = check(entry=f"{world.board.url}{path}")
        assert (result["exit"], result["entryId"], result["sent"]) == (1, None, [])


def test_nothing_is_asked_twice_until_a_fresh_check(world, check):
    world.answer = lambda request: tool_reply(*choose(request), usage=CENT)
    paused = check("--max-cost", 0.305, "--jobs", 8)
    assert (paused["result"], paused["exit"], len(paused["sent"])) == (None, 1, 30)
    with next(Path("runs").rglob("*.jsonl")).open("ab") as journal:
        journal.write(b'{"type":"answ')  # as a kill leaves it
    finished = check("--fresh")
    assert (len(finished["sent"]), finished["positions"]) == (90, 60)
    again = check()
    assert (again["sent"], again["measures"]) == ([], finished["measures"])
    assert len(check("--fresh")["sent"]) == 120


def test_a_provider_fault_keeps_the_answers_so_far(world, check):
    answers = iter(range(7))
    world.answer = lambda request: tool_reply(*choose(request)) if next(answers, None) is not None else Raw(402, {})
    assert check("--jobs", 3)["exit"] == 1
    assert check("--dry-run")["requests"] == 113


def test_an_entry_that_understates_its_cost_cannot_run_up_a_bill(world, check):
    world.answer = lambda request: tool_reply(*choose(request), usage=CENT | {"cost": 1})
    shown, result = check("--dry-run")["estimatedCostUsd"], check("--jobs", 8)
    assert (result["result"], result["exit"]) == (None, 1)
    assert 0 < len(result["sent"]) == result["costUsd"] <= 3 * shown


def test_another_snapshot_ends_the_check_early(world, check):
    world.answer = lambda request: honest(request, served="model-02")
    result = check()
    assert (result["result"], result["cause"], result["exit"]) == ("inconclusive", "other_snapshot", 1)
    assert len(first_requests(result)) == 14


def test_what_cannot_be_conclusive_is_not_paid_for(world, check):
    prompts = Path(shutil.copytree(BUILT_IN, "prompts"))
    (prompts / "system.j2").write_text("Play well.")
    body = {"MODEL_EXTRA_BODY": '{"seed": 1}'}
    world.play(1, "--prompt-dir", prompts, MODEL="prompted")
    world.play(1, MODEL="bodied", **body)
    world.answer = lambda request: honest(request, notes="see http://10.0.0.1/plan")
    world.play(1, MODEL="redacted")

    def cause(model, *more, **env):
        result = check(*more, entry=world.entry(model)["entryId"], positions=2_000, MODEL=model, **env)
        assert (result["result"], result["exit"], result["sent"]) == ("inconclusive", 1, [])
        return result["cause"]

    assert [cause("prompted"), cause("bodied"), cause("redacted")] == ["prompt", "extra_body", "left_out"]
    for model, more, env in (("prompted", ("--prompt-dir", prompts), {}), ("bodied", (), body)):
        result = check(*more, entry=world.entry(model)["entryId"], positions=2, MODEL=model, **env)
        assert (result.get("cause"), result.get("positions")) == ("too_few", 2), result["said"]


def test_a_provider_that_refuses_the_entrys_sampling_gives_no_result(world, check):
    refusal = Raw(400, {"error": {"message": "unsupported", "param": "temperature"}})
    world.answer = lambda request: refusal if "temperature" in request else honest(request)
    assert check()["result"] is None
    world.play(1, MODEL="fixed")
    world.answer = honest
    sent = check(entry=world.entry("fixed")["entryId"], positions=2, MODEL="fixed")["sent"]
    assert sent
    assert not any("temperature" in each for each in sent)


def test_a_strangers_refusals_cannot_remove_the_model_or_a_limit():
    named = ["model", "max_tokens", "reasoning_effort", "chat/completions", "top_p", {}]
    assert refused_in({"refusedParameters": named}) == {"top_p"}


@pytest.mark.parametrize("more", [("greedy",), ("--publish",)])
def test_the_wrong_player_is_refused_before_anything_is_asked(check, more):
    result = check(*more, MODEL="another")
    assert (result["exit"], result["result"], result["sent"]) == (1, None, [])


def test_only_a_trusted_key_publishes_and_then_a_bench_warns(world, check):
    path = key_path(httpx.URL(world.board.url))
    owner = path.read_bytes()
    path.unlink()
    page = world.board.get(f"/api/entries/{world.id}").json()["url"]
    refused = check("--publish", entry=page, SUBMIT_URL="http://127.0.0.1:1")
    assert (refused["result"], refused["exit"], world.entry(MODEL)["tier"]) == ("passed", 1, "self_reported")
    assert "Warning" in refused["said"]
    world.play(1, MODEL="the maintainer's own")
    act(world.database, "trust", world.entry("the maintainer's own")["submitter"])
    published = check("--publish")
    assert (published["exit"], published["sent"], world.entry(MODEL)["tier"]) == (0, [], "confirmed")
    path.write_bytes(owner)
    assert "Warning: a spot check" not in world.play(world.games, **SETUP)
    paused = run("live", "--game", "hosted", "--no-viewer", "--keep-going", "--max-cost", 0.01, **world.env | SETUP)
    assert "Warning: a spot check" in paused.stderr
    assert "Warning: a spot check" in world.play(world.games + 1, **SETUP)
    assert world.entry(MODEL)["tier"] == "self_reported"


ID = "0123456789abcdef"
OWN = "https://me:password@board.example/bench"


@pytest.mark.parametrize(
    ("text", "board"),
    [
        (f" {ID.upper()} ", OWN),
        (f"https://board.example/bench/model/a%2Fb?entry={ID}&game=hosted#checks", OWN),
        (f"https://board.example/bench/api/entries/{ID}", OWN),
        (f"http://board.example/bench/model/m?entry={ID}", "http://board.example/bench"),
        (f"https://board.example/model/model?entry={ID}", "https://board.example/"),
        (f"https://other.example/bench/model?name=.&entry={ID}", "https://other.example/bench"),
    ],
)
def test_an_address_gets_the_users_password_only_on_the_same_board(text, board):
    found, entry_id = locate_entry(text, SubmitSettings(httpx.URL(OWN)))
    assert (str(found.url), entry_id) == (board, ID)


@pytest.mark.parametrize("text", ["", "../runs", "https://board.example/model/m", f"https://board.example/?entry={ID}"])
def test_what_names_no_entry_is_refused(text):
    with pytest.raises(RunnerFault):
        locate_entry(text, SubmitSettings())
