"""The runner follows a real game on the engine, and restarts a practice game under its own rules."""

import json
import lzma
from contextlib import ExitStack, nullcontext
from pathlib import Path

import httpx
import pytest
from msgspec.structs import asdict

from runner import GameClient
from runner.games.remote import RemoteLink
from runner.players.baselines import BASELINES
from runner.session.divergence import LiveReplay
from runner.session.journal import read_journal
from runner.table import Table, serving
from shared_scoring.builds import FIRST_ENGINE_RULES
from shared_scoring.game import Game
from shared_scoring.referee.record import Ending
from shared_scoring.transcript.codec import encode_transcript
from shared_scoring.verify import verify
from tests.boards import running_board

# Written by release 0.5.0's GameClient on its practice table, and left just after each met its switch.
JOURNALS = Path(__file__).parent / "journals"
OLD_GAMES = [("OLD110", "shop_card", "suit_and_rank"), ("OLD276", "marble", "before_shuffle")]
WARNING = "this game will not rank"


def old_journal(seed):
    [packed] = JOURNALS.glob(f"*-{seed}-*")
    path = Path("runs", packed.stem)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(lzma.decompress(packed.read_bytes()))
    return path


@pytest.fixture
def real_game(monkeypatch):
    """Serves a table that passes for the real game, and gives its port. An odd one scores a chip more."""
    monkeypatch.setattr("runner.games.opening.RemoteLink", lambda port, pace: RemoteLink(port, pace.without_pauses()))

    def serve(*, odd=False, **start):
        table = Table()

        def call(method, params=None):
            if method == "health":
                return {"status": "ok"}
            state = table.call(method, params | start if method == "start" else params)
            if odd and state.get("state") == "SELECTING_HAND" and state["round"]["chips"]:
                state["round"]["chips"] += 1
            return state

        return stack.enter_context(serving(call))

    with ExitStack() as stack:
        yield serve


def attach(port):
    return "--game", "attach", "--game-port", port


def play_on(client, moves):
    player = BASELINES["greedy"]()
    while not client.outcome and (moves := moves - 1) >= 0:
        decision = player.decide(client.turn)
        client.execute_action({"tool": decision.tool, "args": decision.args})


@pytest.mark.parametrize("game", ["practice", "attach"])
@pytest.mark.parametrize(("seed", "switch", "value"), OLD_GAMES)
def test_a_journal_of_the_first_release_resumes_under_its_rules(game, seed, switch, value):
    made = len(read_journal(old_journal(seed)).moves)
    with (
        serving(Table().call) if game == "attach" else nullcontext() as port,
        GameClient(game, port=port, runs_dir="runs") as client,
    ):
        client.start_run(seed, resume=True)
        play_on(client, 12)
        verdict = verify(client.transcript())
    assert (verdict.evidence, getattr(verdict.rules, switch)) == ("replayed", value)
    assert verdict.tally.actions > made


def test_live_resumes_a_journal_of_the_first_release(runner):
    live = ("live", "naive", "--game", "practice", "--no-viewer", "--seeds", "OLD276", "--runs-dir", "runs")
    runner(*live)
    [transcript] = Path("runs").glob("*.json.gz")
    transcript.unlink()
    old_journal("OLD276").rename(str(transcript).replace(".json.gz", ".journal.jsonl"))
    result = runner(*live)
    assert (result.exit_code, "Resuming OLD276 after 9 moves" in result.output) == (0, True)
    assert "rules: marble=before_shuffle" in runner("verify", transcript).output
    assert json.loads(runner("verify", "--json", transcript).stdout)["rules"] == {"marble": "before_shuffle"}


def test_a_board_reports_the_switches_that_a_game_met():
    body = encode_transcript(read_journal(old_journal("OLD276")).transcript(Ending("cap"), 1_800_000_000_000, "Linux"))
    with running_board() as board:
        reply = httpx.post(f"{board.url}/api/runs", content=body).json()
        [stored] = httpx.get(f"{board.url}/api/games", params={"model": "agent/python-client"}).json()["games"]
        assert reply["rules"] == stored["rules"] == {"marble": "before_shuffle"}
        assert "marble=before_shuffle" in httpx.get(reply["url"]).text


def test_another_builds_game_earns_no_warning_and_each_move_is_followed_once(real_game, caplog, monkeypatch):
    moves = read_journal(old_journal("OLD276")).moves
    applied, apply = [], Game.apply
    monkeypatch.setattr(Game, "apply", lambda game, act: applied.append(game) or apply(game, act))
    with GameClient("attach", port=real_game(rules=asdict(FIRST_ENGINE_RULES)), runs_dir="real") as client:
        client.start_run("OLD276")
        for move in moves:
            client.execute_action({"tool": move.tool, "args": move.args})
        assert len(applied) == 3 * len(moves)  # by the table, and under each value of the switch
        assert verify(client.transcript()).rules.marble == "before_shuffle"
    assert not caplog.messages


def test_a_client_is_warned_at_once_and_again_on_resuming(real_game, caplog):
    with GameClient("attach", port=real_game(odd=True), runs_dir="runs") as client:
        client.start_run("BENCH01")
        client.execute_action({"tool": "select_blind"})
        assert not caplog.messages
        for _ in range(2):
            client.execute_action({"tool": "play_hand", "args": {"cards": [0]}})
            [warning] = caplog.messages
        assert warning.startswith(f"BENCH01: {WARNING}")
        assert verify(client.transcript()).difference.message in warning
        client.start_run("BENCH01", resume=True)
    assert caplog.messages == [warning, warning]


@pytest.mark.parametrize(("odd", "total"), [(False, "1 of 1 game replayed."), (True, "0 of 1 game replayed;")])
def test_a_bench_warns_once_and_counts_what_replayed(runner, real_game, odd, total):
    matrix = ("--seeds", "BENCH01", "--runs-per-seed", 1, "--runs-dir", "runs")
    result = runner("bench", "naive", *attach(real_game(odd=odd)), *matrix)
    assert (result.exit_code, result.output.count(WARNING), total in result.output) == (0, odd, True), result.output


def test_a_fault_in_following_costs_no_game(runner, real_game, monkeypatch):
    monkeypatch.setattr(LiveReplay, "follow", lambda replay: 1 / 0)
    result = runner("live", "naive", "--no-viewer", "--runs-dir", "runs", *attach(real_game()))
    assert (result.exit_code, result.stderr.count("ZeroDivisionError")) == (0, 1)


@pytest.mark.parametrize(("odd", "words"), [(False, "The game replayed"), (True, "differs at move")])
def test_setup_verify_says_whether_a_game_replays(runner, real_game, odd, words):
    result = runner("setup", "verify", *attach(real_game(odd=odd)), TARGET_ANTE="1", RUNS_DIR="runs")
    assert (result.exit_code, words in result.output) == (odd, True), result.output
    assert not list(Path().rglob("*.json.gz"))


def test_setup_verify_wants_the_real_game(runner):
    result = runner("setup", "verify", "--game", "practice")
    assert (result.exit_code, "practice table" in result.output) == (1, True)
