"""A key that a model repeats in an encoded form, followed along every way out of the runner."""

import base64
import json
from pathlib import Path

import httpx
import pytest

from tests.boards import migrated_database, running_board, sql
from tests.providers import Raw, in_turn, scripted_provider, tool_reply

KEY = "Tr0ub&4dor-horse<3x"
WRAPPED = base64.b64encode(KEY.encode()).decode()
SAID = rf"planted Tr0ub\u00264dor-horse\u003c3x Tr0ub%25264dor-horse&lt;3x {WRAPPED}"
SHOWN = "planted [hidden] [hidden] [hidden]"
TALKS = tool_reply("select_blind", {"notes": SAID}, reasoning=SAID)
REFUSES = Raw(401, {"error": {"message": SAID, "code": 401}})


def is_clean(text):
    return SHOWN in text and "4dor" not in text and WRAPPED[:12] not in text


@pytest.fixture(scope="module")
def board():
    database = migrated_database()
    with running_board(DATABASE_URL=database, INGEST_KEY="ingest") as it:
        yield it.url, database


def bench(runner, url, replies, *options):
    with scripted_provider(in_turn(*replies)) as provider:
        settings = {"BASE_URL": provider.base_url, "BASE_KEY": KEY, "MODEL": "acme/m", "SUBMIT_URL": url}
        settings |= {"LIVE_INGEST_URL": url, "LIVE_INGEST_KEY": "ingest", "RUNS_DIR": "runs"}
        if "hosted" not in options:
            settings |= {"SEEDS": "A1", "RUNS_PER_SEED": "1"}
        result = runner("bench", *options, **settings)
    assert "4dor" not in result.output
    return result.output


def latest_transcript(board):
    url, database = board
    [(run_id,)] = sql(database, "SELECT id FROM runs ORDER BY number DESC LIMIT 1")
    return httpx.get(f"{url}/api/transcript?game={run_id}").text


def test_a_journal_that_holds_it_is_scrubbed_for_live_the_board_and_an_export(runner, board):
    url, database = board
    bench(runner, url, [TALKS, REFUSES], "--game", "practice")
    [journal] = Path("runs").rglob("*.jsonl")
    assert is_clean(journal.read_text())
    journal.write_text(journal.read_text().replace(SHOWN, json.dumps(SAID)[1:-1]))  # as release 0.5.0 left it

    bench(runner, url, [TALKS], "--game", "practice", "--submit")
    assert is_clean(latest_transcript(board))
    events = sql(database, "SELECT body, submitter FROM live_events")
    assert is_clean("".join(body for body, _ in events))
    assert {player for _, player in events} == {sql(database, "SELECT submitter FROM shown_runs")[0][0]}
    assert is_clean(runner("export", "--format", "chat", BASE_KEY=KEY, RUNS_DIR="runs").stdout)


def test_a_hosted_game_never_gets_it(runner, board):
    bench(runner, board[0], [TALKS], "--game", "hosted", "--games", "1")
    transcript = latest_transcript(board)
    assert json.loads(transcript)["config"]["game"] == "hosted"
    assert is_clean(transcript)
