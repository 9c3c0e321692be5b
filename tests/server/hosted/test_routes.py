import pytest

from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.verify import verify
from tests.boards import wait_until
from tests.hosted_player import CONFIG, KeyHolder


def test_a_game_becomes_a_run_that_anyone_can_replay(player):
    first = player.deal()
    assert first.keys() == {"gameId", "move", "state", "illegal", "outcome", "expiresAt", "url"}
    assert (first["move"], first["outcome"], first["state"]["seed"]) == (0, None, "")
    last = player.lose(first, reasoning="why not", tokensIn=3, tokensOut=2, costUsd=0.5)
    assert (last["move"], last["outcome"], last["expiresAt"], len(last["seed"])) == (5, "lost", None, 64)
    assert last["url"].endswith(f"/game/{last['runId']}")
    assert player.look(first).json() == player.resign(first).json() == last
    transcript = decode_transcript(player.transcript(last).content)
    verdict = verify(transcript)
    assert (verdict.score, verdict.seed, verdict.flags) == (last["score"], last["seed"], ())
    assert (verdict.tally.cost_usd, verdict.tally.tokens_in, transcript.moves[4].reasoning) == (2.5, 15, "why not")


def test_the_same_deal_gives_the_same_game_but_only_to_its_key(dealing, player):
    first = player.deal(clientGameId="a\0b")
    moved = player.move(first)
    assert player.deal(clientGameId="a\0b") == moved
    assert KeyHolder(dealing).deal(clientGameId="a\0b")["gameId"] != first["gameId"]


def test_the_same_move_gets_the_same_reply_during_the_game_and_after_it(player):
    positions = [player.deal()]
    while not positions[-1]["outcome"]:
        positions.append(player.move(positions[-1]))
        assert [player.move(before) for before in positions[:-1]] == positions[1:]
        assert player.send(positions[0], tool="skip_blind").json()["code"] == "other_move"
    late = player.send(positions[-1])
    assert (late.status_code, late.json()["code"]) == (409, "ended")


def test_a_gap_names_the_next_move(player):
    reply = player.send(player.deal(), move=1)
    assert (reply.status_code, reply.json()["code"], reply.json()["move"]) == (409, "gap", 0)


def test_illegal_moves_are_recorded_and_ten_in_a_row_end_the_game(player):
    first = player.deal()
    second = player.move(first, tool="no_tool_call", problem="call a tool")
    assert (second["illegal"], second["state"]) == ("NO_TOOL_CALL - call a tool", first["state"])
    last = player.lose(second, tool="cash_out")
    assert (last["move"], last["outcome"], last["illegal"][:7]) == (10, "stuck", "NOT_NOW")


def test_only_the_dealing_key_may_look_move_or_resign(dealing, player):
    game, stranger, nobody = player.deal(), KeyHolder(dealing), KeyHolder(dealing)
    nobody.headers = {}
    for other, status in ((stranger, 403), (nobody, 401)):
        assert {ask(game).status_code for ask in (other.look, other.send, other.resign)} == {status}
    assert nobody.ask_for_deal().status_code == 401
    assert player.look({"gameId": "none%00"}).status_code == 404
    assert player.look(game).json() == game


def test_a_key_may_have_sixteen_games_open(player):
    games = [player.deal(clientGameId=str(number)) for number in range(16)]
    refused = player.ask_for_deal()
    assert (refused.status_code, refused.json()["code"]) == (409, "too_many_open")
    assert player.deal(clientGameId="3") == games[3]
    player.resign(games[0])
    assert player.ask_for_deal().status_code == 200


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"config": CONFIG | {"deck": "X"}}, "unknown deck"), ({"model": {}}, "name"), ({"clientGameId": ""}, "length")],
)
def test_a_bad_deal_is_told_why(player, change, cause):
    reply = player.ask_for_deal(**change)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]


def test_a_large_reasoning_is_redacted_for_live_away_from_the_moves(player, monkeypatch):
    redactors, batches = player.client.app.state.board.redactors, []
    run = redactors.run
    monkeypatch.setattr(redactors, "run", lambda work, batch: batches.append(batch) or run(work, batch))
    reasoning = "fc::1 " * 2**13
    player.resign(player.move(player.deal(), reasoning=reasoning))
    wait_until(lambda: any(words.get("reasoning") == reasoning for batch in batches for words in batch))
