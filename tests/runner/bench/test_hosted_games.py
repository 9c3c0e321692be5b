"""Hosted games on a real board: no game is orphaned, and no answer is paid for twice."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import msgspec
import pytest

from runner import BoardFault, GameClient, ModelFault, RunnerFault
from runner.board.client import BoardClient
from runner.board.keys import key_for, key_header, key_path
from runner.client.mcp import _Calls
from shared_scoring.referee.engine import hosted_referee
from shared_scoring.system.code_hash import PROMPTS
from tests.boards import ROOT, migrated_database, running_board
from tests.hosted_player import make_overdue
from tests.maintaining import act
from tests.providers import Raw, scripted_provider, tool_reply

GUARDED = ("--game", "hosted", "--runs-dir", "runs")
HOSTED = (*GUARDED, "--keep-going")  # without sample turns, every paid answer is a move
LIVE = ("live", *HOSTED, "--no-viewer")
KEY = "sk-planted0key0abcdef123456"
SELECT, PLAY = {"tool": "select_blind"}, {"tool": "play_hand", "args": {"cards": [0]}}
MOVES = 5  # a blind, and four hands of one card, which lose on any seed


@pytest.fixture(scope="module")
def board_database():
    return migrated_database()


@pytest.fixture(scope="module")
def shared_board(board_database):
    with running_board(DATABASE_URL=board_database, RATE_LIMIT="off") as board:
        yield board.url


@pytest.fixture
def board(shared_board, monkeypatch, waits):
    """With a key of the test's own."""
    monkeypatch.setenv("SUBMIT_URL", shared_board)
    key_path(httpx.URL(shared_board)).unlink(missing_ok=True)
    return shared_board


@pytest.fixture
def loser(model, monkeypatch):
    """A model that loses at once, and lets its key slip. `paid` counts its answers, of which `credit` is the most."""
    model.paid, model.credit = 0, 1_000

    def answer(step):
        if model.paid >= model.credit:
            return Raw(402, {"error": {"message": "out of credit"}})
        model.paid += 1
        action = PLAY if step else SELECT
        args = action.get("args", {}) | {"notes": f"next-step-{step + 1} {KEY}"}
        return tool_reply(action["tool"], args, reasoning=f"my key is {KEY}")

    model.before_answer = answer
    return model


@pytest.fixture
def wire(monkeypatch):
    """Every request, as (path, body, status). Replies to paths for which `loses` holds never arrive."""
    send = BoardClient._send

    class Wire(list):
        loses = staticmethod(lambda path, body: False)

        def deals(self):
            return {json.loads(body)["clientGameId"] for path, body, _ in self if path == "/api/hosted" and body}

    def recording(self, method, body, headers, start=None):
        response = send(self, method, body, headers, start)
        path = response.request.url.path
        requests.append((path, body, response.status_code))
        if requests.loses(path, body):
            raise httpx.ReadError("the line went dead")
        return response

    requests = Wire()
    monkeypatch.setattr(BoardClient, "_send", recording)
    return requests


def kept():
    return [json.loads(gzip.decompress(path.read_bytes())) for path in sorted(Path("runs").glob("*.json.gz"))]


def unfinished():
    return [*Path("runs").glob("*.journal.jsonl"), *Path("runs").glob("*.deal")]


def test_no_game_is_dealt_to_an_effort_that_is_not_applied(runner, board, model, wire, monkeypatch):
    monkeypatch.setenv("MODEL_REASONING_EFFORT", "high")
    replies = [Raw(body=tool_reply("select_blind"), headers={"anthropic-organization-id": "1"})]
    with scripted_provider(lambda request, headers: replies[0]) as provider:
        monkeypatch.setenv("BASE_URL", provider.base_url)
        result = runner("live", *GUARDED, "--no-viewer")
        assert (result.exit_code, "ignores the reasoning effort" in result.output) == (1, True)
        assert (wire.deals(), unfinished()) == (set(), [])
        replies[0] = tool_reply("cash_out")
        assert runner(*LIVE).exit_code == 0
    assert [game["model"]["settings"]["reasoningEffort"] for game in kept()] == ["high"]


def test_a_bench_fills_up_and_keeps_transcripts_that_verify_and_are_not_sent(runner, board, loser, wire):
    first = runner("bench", *HOSTED, "--games", 2, "--jobs", 2)
    assert first.exit_code == 0, first.output
    assert first.output.index("is public") < first.output.index("Game #")
    second = runner("bench", *HOSTED, "--games", 3)
    assert "2 of 3 games are already played" in second.output
    assert (loser.paid, len(wire.deals()), unfinished()) == (3 * MOVES, 3, [])
    assert len({game["config"]["seed"] for game in kept()}) == 3
    assert runner("verify", "runs/*.json.gz").output.count("replayed") == 3
    assert "hosted game" in runner("leaderboard", "--runs-dir", "runs").output
    assert runner("submit", "--runs-dir", "runs").exit_code == 0
    assert not [path for path, body, _ in wire if path == "/api/runs" or KEY.encode() in body]


@pytest.mark.parametrize(
    "loses",
    [
        lambda path, body: path == "/api/hosted" and body,
        lambda path, body: b'"move":2' in body,
        lambda path, body: b'"move":4' in body,
        lambda path, body: path == "/api/transcript",
    ],
    ids=["deal", "move", "last move", "transcript"],
)
def test_a_lost_reply_costs_nothing(runner, board, loser, wire, loses):
    wire.loses = loses
    paused = runner(*LIVE)
    assert (paused.exit_code, kept()) == (1, [])
    assert "the line went dead" in paused.output
    wire.loses = lambda path, body: False
    assert runner(*LIVE).exit_code == 0
    [game] = kept()
    assert (len(game["moves"]), game["runRecord"]["outcome"]) == (MOVES, "lost")
    assert (loser.paid, len(wire.deals()), unfinished()) == (MOVES, 1, [])
    rebuilt = [json.loads(line)["messages"][:2] for line in runner("export", "--format", "chat").stdout.splitlines()]
    assert rebuilt == [request["messages"] for request in loser.requests]
    assert "are left to draw" in rebuilt[-1][1]["content"]


@pytest.mark.parametrize("lines", [0, 1, 4])
def test_a_pause_says_what_an_open_game_costs_and_a_shortened_journal_resumes(runner, board, loser, wire, lines):
    loser.credit = 2
    paused = runner(*LIVE)
    assert "holds back" in paused.output
    assert "expires" in paused.output
    [journal] = Path("runs").glob("*.journal.jsonl")
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:lines]))
    loser.credit = 1_000
    assert runner(*LIVE).exit_code == 0
    assert (kept()[0]["runRecord"]["outcome"], len(wire.deals()), unfinished()) == ("lost", 1, [])


def test_a_limit_resigns_the_game(runner, board, loser):
    Path("balatro.config.json").write_text('{"maxDecisionsPerGame": 2}')
    result = runner(*LIVE)
    assert "resigned because it reached maxDecisionsPerGame" in result.output
    assert [(game["abandoned"], len(game["moves"])) for game in kept()] == [("resigned", 2)]


def test_games_that_cannot_go_on_are_listed_and_resigned(runner, board, loser):
    loser.credit = 0
    paused = runner(*LIVE).output
    assert "Still open on the board: 1 game" in paused
    assert "After 7 days without a move" in paused
    name = runner("resign", "--runs-dir", "runs").output.partition(":")[0]
    assert (kept(), runner("resign", "--runs-dir", "runs", "nonesuch").exit_code) == ([], 1)
    assert runner("resign", "--runs-dir", "runs", name).exit_code == 0
    assert ([game["abandoned"] for game in kept()], unfinished()) == (["resigned"], [])


def test_a_game_that_ended_on_the_board_meanwhile_is_kept_and_asks_nothing(runner, board, loser):
    loser.credit = 2
    runner(*LIVE)
    [journal] = Path("runs").glob("*.journal.jsonl")
    game_id, url = json.loads(journal.read_text().splitlines()[0])["gameId"], httpx.URL(board)
    httpx.post(f"{board}/api/hosted/{game_id}/resign", headers=key_header(url, key_for(url))).raise_for_status()
    assert runner(*LIVE).exit_code == 0
    assert (kept()[0]["abandoned"], loser.paid) == ("resigned", 2)


@pytest.mark.parametrize("moves", [0, 2])
def test_a_game_that_expired_while_paused_fills_its_slot_and_asks_nothing(runner, board, board_database, loser, moves):
    loser.credit = moves
    runner("bench", *HOSTED, "--games", 1)
    [journal] = Path("runs").glob("*.journal.jsonl")
    make_overdue(board_database, json.loads(journal.read_text().splitlines()[0]))
    loser.credit = 1_000
    result = runner("bench", *HOSTED, "--games", 1)
    assert (result.exit_code, loser.paid, unfinished()) == (0, moves, [])
    assert "expired after 7 days" in result.output
    assert [(game["abandoned"], len(game["moves"])) for game in kept()] == [("expired", moves)]


def test_a_game_that_expires_under_a_client_ends_with_no_illegal_move(board, board_database):
    with GameClient("hosted", runs_dir="runs") as client:
        client.start_run()
        [journal] = Path("runs").glob("*.journal.jsonl")
        make_overdue(board_database, json.loads(journal.read_text().splitlines()[0]))
        with pytest.raises(ModelFault, match="GAME_OVER"):
            client.execute_action(SELECT)
        assert (client.outcome, client.transcript().abandoned, client.transcript().moves) == ("stuck", "expired", ())
    assert unfinished() == []


def test_a_player_sees_the_engines_state_to_the_letter(board):
    with GameClient("hosted", runs_dir="runs") as client:
        seen = [client.start_run(), client.execute_action(SELECT), client.execute_action(PLAY)]
        client.resign()
        seat = hosted_referee(client.transcript().config.seed, "RED", "WHITE")
    dealt = [seat.state]
    for action in (SELECT, PLAY):
        seat.move(action["tool"], action.get("args"))
        dealt.append(seat.state)
    assert msgspec.json.encode(seen) == msgspec.json.encode(dealt)


def test_moves_made_under_another_prompt_are_not_exported_under_the_first(runner, board, loser):
    prompts = shutil.copytree(ROOT / PROMPTS, "prompts")
    for template in Path(prompts).glob("system*"):
        template.write_text(f"{template.read_text()}\nBe bold.")
    loser.credit = 2
    runner(*LIVE, "--prompt-dir", prompts)
    shutil.move(prompts, "moved")
    loser.credit = 1_000
    assert "is gone" in runner(*LIVE).output
    exported = runner("export", "--runs-dir", "runs", "--format", "chat", "--prompt-dir", "moved")
    assert [json.loads(line)["metadata"]["step"] for line in exported.stdout.splitlines()] == [0, 1]


def test_a_board_that_lacks_paid_moves_is_given_them_again(runner, board, loser):
    """As after a restore from backup. Here the journal is pointed at a game that has had no move."""
    loser.credit = 0
    runner(*LIVE)
    shutil.move("runs", "unplayed")
    loser.credit, key = 2, key_path(httpx.URL(board))
    first_key = shutil.move(key, "first-key")
    runner(*LIVE)
    shutil.move(first_key, key)
    [unplayed], [journal] = (list(Path(folder).glob("*.journal.jsonl")) for folder in ("unplayed", "runs"))
    Path("runs", unplayed.name).write_text(unplayed.read_text() + journal.read_text().partition("\n")[2])
    journal.unlink()
    loser.credit = 1_000
    assert runner(*LIVE).exit_code == 0
    assert (len(kept()[0]["moves"]), loser.paid) == (MOVES, MOVES)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((*HOSTED, "--seeds", "A"), "secret seed"),
        ((*HOSTED, "--runs-per-seed", 2), "--games N"),
        ((*HOSTED, "--game-port", 12346), "--game-port does not apply"),
        ((*HOSTED, "--jobs", 17), "16 hosted games"),
        (("--game", "practice", "--games", 2), "--games is for --game hosted"),
    ],
)
def test_flags_that_do_not_apply_are_errors(runner, arguments, said):
    result = runner("bench", "naive", *arguments)
    assert result.exit_code == 1
    assert said in result.output


def test_with_submission_off_only_a_board_on_this_machine_is_used(runner, board, monkeypatch):
    assert runner("bench", "naive", *HOSTED, "--games", 1, SUBMIT="false").exit_code == 0
    monkeypatch.setattr("runner.settings.general.is_loopback", lambda url: False)
    result = runner("bench", "naive", *HOSTED, "--games", 2, SUBMIT="false")
    assert (result.exit_code, len(kept())) == (1, 1)
    assert "another machine" in result.output
    monkeypatch.setenv("SUBMIT", "false")
    with pytest.raises(BoardFault, match="another machine"):
        GameClient("hosted")


def test_an_older_board_is_named_as_the_cause(runner, scripted_board):
    result = runner("bench", "naive", *HOSTED)
    assert (result.exit_code, len(scripted_board.requests)) == (1, 0)
    assert "0.7.0 or later" in result.output


def test_a_client_resumes_what_it_left_and_resigns_what_it_replaces(board, caplog):
    with GameClient("hosted", runs_dir="runs") as client:
        assert "is public" in caplog.text
        with pytest.raises(ModelFault, match="no `seed`"):
            client.start_run("BENCH01")
        assert client.start_run().seed == ""
        with pytest.raises(ModelFault, match="NOT_NOW"):
            client.execute_action(PLAY)
        state = client.execute_action(SELECT)
        with pytest.raises(RunnerFault, match="until it has ended"):
            client.transcript()
    assert "stays open" in caplog.text

    with GameClient("hosted", runs_dir="runs") as client:
        assert client.start_run() == client.start_run(resume=True) == state
        client.start_run()
        assert [(game["abandoned"], len(game["moves"])) for game in kept()] == [("resigned", 2)]
        for action in [SELECT, *[PLAY] * 4]:
            client.execute_action(action)
        assert (client.outcome, len(client.transcript().config.seed)) == ("lost", 64)
        client.start_run()
        client.resign()
        assert (client.outcome, client.transcript().abandoned) == ("stuck", "resigned")
    assert (len(kept()), unfinished()) == (3, [])


def test_a_move_too_large_for_the_board_is_still_made(board):
    with GameClient("hosted", runs_dir="runs") as client:
        client.start_run()
        client.execute_action(SELECT)
        state = client.execute_action({"tool": "play_hand", "args": {"cards": [0], "why": [["so " * 1_300] * 100] * 3}})
    assert state.hands_left == 3


@pytest.mark.parametrize(
    ("reply", "journals", "deals"),
    [
        ((404, b"<h1>Not here</h1>"), 1, 1),
        ((404, b'{"error": "no such game"}'), 0, 1),
        ((410, b'{"error": "void"}'), 0, 0),
    ],
    ids=["proxy", "unknown", "void"],
)
def test_a_game_is_given_up_only_on_the_boards_word(runner, board, loser, monkeypatch, reply, journals, deals):
    loser.credit = 1
    runner(*LIVE)
    send = BoardClient._send

    def refusing(self, method, body, headers, url):
        is_of_a_game = url.path.startswith("/api/hosted/")
        return httpx.Response(reply[0], content=reply[1]) if is_of_a_game else send(self, method, body, headers, url)

    monkeypatch.setattr(BoardClient, "_send", refusing)
    assert runner(*LIVE).exit_code == 1
    found = [len(list(Path("runs").glob(names))) for names in ("*.jsonl", "set-aside/*/*.jsonl", "*.deal")]
    assert found == [journals, 1 - journals, deals]


def test_an_mcp_client_is_told_what_becomes_of_its_games(board):
    with GameClient("hosted", runs_dir="runs") as client:
        calls = _Calls(client, str)
        first, second = (calls.answer("start_run", {}).structured_content for _ in range(2))
    assert "is public" in first["notices"][0]
    assert "resigned because another game was started" in second["notices"][0]


def test_a_player_whose_provider_fails_holds_up_no_other(runner, board, loser):
    loser.credit = 2
    result = runner("bench", "env", "naive", *HOSTED, "--games", 2)
    assert (result.exit_code, len(kept()), "Still open on the board: 1 game" in result.output) == (1, 2, True)
    loser.credit = 1_000
    result = runner("bench", "env", "naive", *HOSTED, "--games", 2)
    assert (result.exit_code, len(kept()), loser.paid) == (0, 4, 2 * MOVES), result.output


def test_with_only_the_key_an_open_game_goes_on_at_another_replica_with_the_same_prompt(
    runner, board, board_database, loser, wire, monkeypatch
):
    loser.credit = MOVES + 3
    assert runner("bench", *HOSTED, "--games", 2).exit_code == 1
    unanswered = json.dumps(loser.requests[-1])
    shutil.rmtree("runs")
    assert "3 moves" in runner("resign", "--runs-dir", "runs").output
    loser.credit, asked = 1_000, len(loser.requests)
    with running_board(DATABASE_URL=board_database, RATE_LIMIT="off") as replica:
        shutil.copy(key_path(httpx.URL(board)), key_path(httpx.URL(replica.url)))
        monkeypatch.setenv("SUBMIT_URL", replica.url)
        result = runner("bench", *HOSTED, "--games", 2)
    assert json.dumps(loser.requests[asked]) == unanswered
    assert (result.exit_code, loser.paid, len(wire.deals()), len(kept()), unfinished()) == (0, 2 * MOVES, 2, 2, [])
    assert f"{replica.url}/" in result.output.partition("On the board")[2]


def test_a_reopened_game_is_finished_from_its_transcript(runner, board, loser):
    """The transcript of another key's game is given the id of a game that has had no move."""
    runner(*LIVE)
    [game] = kept()
    shutil.rmtree("runs")
    key_path(httpx.URL(board)).unlink()
    loser.credit = 0
    runner(*LIVE)
    [journal] = Path("runs").glob("*.journal.jsonl")
    game["runRecord"]["gameId"] = json.loads(journal.read_text())["gameId"]
    Path(str(journal).replace(".journal.jsonl", ".json.gz")).write_bytes(gzip.compress(json.dumps(game).encode()))
    journal.unlink()
    assert runner("bench", *HOSTED, "--games", 1).exit_code == 0
    assert ([len(game["moves"]) for game in kept()], loser.paid, unfinished()) == ([MOVES], MOVES, [])


def test_a_game_in_which_another_runner_has_moved_is_let_go(runner, board, loser, wire):
    answer, url = loser.before_answer, httpx.URL(board)

    def overtaken(step):
        if loser.paid == 1:
            headers = key_header(url, key_for(url))
            [game] = httpx.get(f"{board}/api/hosted", headers=headers).json()["games"]
            move = {"move": 1, "tool": "discard", "args": {"cards": [0], "notes": "next-step-1"}}
            httpx.post(f"{board}/api/hosted/{game['gameId']}/moves", json=move, headers=headers).raise_for_status()
        return answer(step)

    loser.before_answer = overtaken
    assert (runner("bench", *HOSTED, "--games", 2).exit_code, len(kept()), loser.paid) == (1, 1, 2 + MOVES)
    assert (runner("bench", *HOSTED, "--games", 2).exit_code, len(kept()), len(wire.deals())) == (0, 2, 2)


def test_the_board_is_told_of_a_game_that_is_left(runner, board, loser, wire):
    loser.credit = 1
    runner(*LIVE)
    assert [status for path, _, status in wire if path.endswith("/pause")] == [200]


KILLED_AT = """
import os, runpy, signal, sys
from runner.board.client import BoardClient
send, left = BoardClient._send, [int(sys.argv.pop(1))]
def counting(*arguments):
    response = send(*arguments)
    left[0] -= "/hosted/" in response.request.url.path
    if not left[0]:
        os.kill(os.getpid(), signal.SIGKILL)
    return response
BoardClient._send = counting
runpy.run_module("runner", run_name="__main__")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")
def test_a_kill_at_each_step_of_taking_up_a_game_loses_nothing(runner, board, loser, wire):
    loser.credit = 1
    runner(*LIVE)
    loser.credit = 1_000
    for replies in (1, 2, 3, 4):  # its beginning, its position, its moves, and a new move
        shutil.rmtree("runs")
        Path("runs").mkdir()
        command = [sys.executable, "-c", KILLED_AT, str(replies), "bench", *HOSTED, "--games", "1"]
        assert subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=False).returncode == -9
        shutil.copytree("runs", f"killed-{replies}")
    for replies in (1, 2, 3, 4):
        shutil.rmtree("runs")
        shutil.move(f"killed-{replies}", "runs")
        loser.credit = loser.paid + 1
        assert runner("bench", *HOSTED, "--games", 1).exit_code == (replies < 3)
    assert (len(kept()), loser.paid, len(wire.deals()), unfinished()) == (1, MOVES, 1, [])


def test_a_hidden_game_is_made_up_for(runner, board, board_database, loser):
    first = runner("bench", *HOSTED, "--games", 1)
    act(board_database, "hide", first.output.partition("/game/")[2].split()[0])
    second = runner("bench", *HOSTED, "--games", 1)
    assert (second.exit_code, "0 of 1 games" in second.output, loser.paid) == (0, True, 2 * MOVES)


def test_a_spent_allowance_stops_a_bench_with_the_boards_words(runner, board, loser, monkeypatch, waits):
    send = BoardClient._send

    def refusing(self, method, body, headers, url):
        if (method, url.path) == ("POST", "/api/hosted"):
            return httpx.Response(429, json={"error": "no more today"}, headers={"Retry-After": "40000"})
        return send(self, method, body, headers, url)

    monkeypatch.setattr(BoardClient, "_send", refusing)
    refused = runner("bench", *HOSTED, "--games", 2)
    assert (refused.exit_code, refused.output.count("no more today"), waits, loser.paid) == (1, 1, [], 0)
    monkeypatch.setattr(BoardClient, "_send", send)
    assert (runner("bench", *HOSTED, "--games", 2).exit_code, len(kept()), unfinished()) == (0, 2, [])


def test_one_model_id_at_two_servers_has_two_entries(runner, board):
    def answer(request, headers):
        offered = {tool["function"]["name"] for tool in request["tools"]}
        return tool_reply("select_blind") if "select_blind" in offered else tool_reply(**PLAY)

    with scripted_provider(answer) as one, scripted_provider(answer) as two:
        presets = [{"name": name, "model": "twin", "baseURL": at.base_url} for name, at in (("a", one), ("b", two))]
        Path("balatro.config.json").write_text(json.dumps({"models": presets}))
        for names in (["a"], ["b"], ["b", "a"]):
            result = runner("bench", *HOSTED, "--games", 1, *names)
            assert result.exit_code == 0, result.output
    assert (len(one.requests), len(two.requests)) == (MOVES, MOVES)
