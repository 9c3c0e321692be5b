"""What the tests of every kind of agent share."""

from runner.session.transcript_files import read_transcript
from shared_scoring.system.code_hash import load_releases
from shared_scoring.verdict import Accepted
from shared_scoring.verify import verify

SELECT = {"tool": "select_blind"}
PLAY = {"tool": "play_hand", "args": {"cards": [0, 1, 2, 3, 4]}}
SECRET = "sk-planted0key0abcdef123456"


def finish(client):
    while tools := client.get_valid_actions():
        tool = next(each for each in ("select_blind", "play_hand", "cash_out", "next_round") if each in tools)
        client.execute_action(PLAY if tool == "play_hand" else {"tool": tool})


def verdict_of(path):
    """An agent's game is always accepted, replayed and community."""
    verdict = verify(read_transcript(path).transcript, load_releases())
    assert isinstance(verdict, Accepted), verdict
    assert (verdict.evidence, verdict.official, verdict.client_score_agrees) == ("replayed", False, True)
    return verdict
