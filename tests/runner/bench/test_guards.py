"""No hosted game is dealt to a player that does not work."""

import httpx
import pytest

from runner.board.keys import key_path
from runner.session.hosted import HostedSeat
from tests.boards import migrated_database, running_board
from tests.providers import Raw, scripted_provider, tool_reply

BENCH = ("bench", "--game", "hosted", "--runs-dir", "runs")
LEGAL, ILLEGAL = tool_reply("select_blind"), tool_reply("cash_out")


@pytest.fixture(scope="module")
def board():
    with running_board(DATABASE_URL=migrated_database(), RATE_LIMIT="off") as board:
        yield board.url


@pytest.fixture
def deals(board, monkeypatch, waits):
    """The games that were dealt, to a key of the test's own."""
    monkeypatch.setenv("SUBMIT_URL", board)
    key_path(httpx.URL(board)).unlink(missing_ok=True)
    dealt, deal = [], HostedSeat._deal
    monkeypatch.setattr(HostedSeat, "_deal", lambda seat: dealt.append(seat) or deal(seat))
    return dealt


@pytest.fixture
def replies(model, monkeypatch):
    """The model's replies in order, of which the last is repeated."""
    script = []
    with scripted_provider(lambda request, headers: script.pop(0) if script[1:] else script[0]) as provider:
        monkeypatch.setenv("BASE_URL", provider.base_url)
        yield script


@pytest.mark.parametrize("command", [(*BENCH, "--jobs", 8), ("live", *BENCH[1:], "--no-viewer")])
def test_a_providers_refusal_is_shown_once_and_nothing_is_dealt(runner, deals, replies, command):
    replies.append(Raw(404, {"error": {"message": "no such model"}}))
    result = runner(*command)
    assert (result.exit_code, result.output.count("no such model"), deals) == (1, 1, [])


def test_three_illegal_samples_deal_nothing_unless_told_to_keep_going(runner, deals, replies):
    replies += [ILLEGAL] * 3 + [LEGAL, ILLEGAL]
    assert (runner(*BENCH, "--jobs", 8).exit_code, deals, len(replies)) == (1, [], 2)
    assert (runner(*BENCH, "--games", 5, "--keep-going").exit_code, len(deals)) == (0, 5)


@pytest.mark.parametrize("jobs", [1, 8])
def test_three_games_with_no_legal_move_pause_only_their_player(runner, deals, replies, jobs):
    replies += [LEGAL, ILLEGAL]
    result = runner(*BENCH, "acme/scripted", "naive", "--games", 4, "--jobs", jobs)
    assert (result.exit_code, len(deals), result.output.count("--keep-going")) == (1, 3 + 4, 1), result.output


def test_samples_count_toward_the_cost_limit(runner, deals, replies):
    replies.append(LEGAL | {"usage": {"prompt_tokens": 1, "completion_tokens": 1, "cost": 2}})
    result = runner(*BENCH, "--max-cost", 1)
    assert (result.exit_code, deals, "$2.00" in result.output) == (1, [], True)


def test_nothing_is_asked_when_there_is_nothing_to_deal(runner, deals, replies):
    replies += [LEGAL, ILLEGAL]
    assert runner(*BENCH, "--games", 1).exit_code == 0
    replies[:] = [LEGAL, ILLEGAL]
    assert (runner(*BENCH, "--games", 1).exit_code, len(deals), len(replies)) == (0, 1, 2)


def test_a_function_that_crashes_is_dealt_nothing(runner, deals, tmp_path, monkeypatch):
    (tmp_path / "crashing.py").write_text("def play(turn):\n    raise KeyError('typo')\n")
    monkeypatch.syspath_prepend(tmp_path)
    result = runner(*BENCH, "crashing:play")
    assert (result.exit_code, "typo" in result.output, deals) == (1, True, [])


def test_a_lower_token_limit_lets_an_open_game_finish(runner, deals, model, monkeypatch):
    script = [LEGAL, LEGAL]

    def answer(request, headers):
        if request["max_tokens"] <= 99:
            return ILLEGAL
        return script.pop() if script else Raw(413, {"error": {"message": "Request too large", "type": "tokens"}})

    live = ("live", *BENCH[1:], "--no-viewer")
    with scripted_provider(answer) as provider:
        monkeypatch.setenv("BASE_URL", provider.base_url)
        assert runner(*live).exit_code == 1
        monkeypatch.setenv("MODEL_MAX_TOKENS", "99")
        assert (runner(*live).exit_code, len(deals)) == (0, 1)
