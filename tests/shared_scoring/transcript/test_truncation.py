"""Whatever a player writes, its game fits, and has the same verdict."""

import json

import msgspec
import pytest

from shared_scoring.actions import BadAction, parse_act
from shared_scoring.protocol.hosted import MoveBody
from shared_scoring.transcript.codec import decode_transcript, encode_transcript, parse_transcript
from shared_scoring.transcript.truncation import (
    GAME_ALLOWANCE,
    bounded_args,
    fitted,
    hosted_decision,
    is_same_move,
    is_truncated,
    move_digest,
    truncated_move,
    truncation_notice,
)
from shared_scoring.verify import verify
from tests.games import honest_body

MOST = 100_000
LONG = "思考" * 20_000


def game(change, **refused):
    body = honest_body()
    body["moves"] = [move | change(move) for move in body["moves"]]
    body["moves"].insert(0, body["moves"][0] | {"illegal": "BAD_ARGS - no", "tool": "discard", "args": {}} | refused)
    return parse_transcript(json.dumps(body).encode())


def nested(levels):
    return [nested(levels - 1)] if levels else []


@pytest.mark.parametrize(
    "change",
    [
        *(lambda move, text=text: {"reasoning": text * 30_000} for text in ("思", "🃏", "\x01", '"\\', "a\n")),
        lambda move: {"args": move["args"] | {"notes": LONG, "why": [LONG]}},
        lambda move: {"args": move["args"] | {f"key{n}": n for n in range(5_000)}},
        lambda move: {"args": move["args"] | {"deep": nested(250)}},
        lambda move: {"diagnostic": {"raw": LONG, LONG: 1}, "finishReason": LONG},
    ],
)
def test_a_game_fits_with_the_same_verdict(change):
    whole = game(change, illegal=f"BAD_ARGS - {LONG}", args={"cards": "all", "notes": LONG})
    short, body = fitted(whole, MOST)
    assert len(body) <= MOST
    assert verify(decode_transcript(body)) == verify(whole)
    assert all(map(is_truncated, short.moves))
    assert f"{len(whole.moves)} moves" in truncation_notice(short)
    assert fitted(short, MOST) == (short, body)


def test_only_the_longest_texts_are_cut_and_no_further_than_need_be():
    whole = game(lambda move: {"reasoning": "brief"}, reasoning=LONG, diagnostic={"askedAgain": True})
    short, body = fitted(whole, MOST)
    assert short.moves[1:] == whole.moves[1:]
    assert LONG.startswith(short.moves[0].reasoning.removesuffix("…"))
    assert short.moves[0].diagnostic == {"askedAgain": True, "shortened": True}
    assert len(body) > 0.9 * MOST


def test_a_game_at_the_limit_is_not_touched():
    whole = game(lambda move: {"reasoning": LONG})
    body = encode_transcript(whole)
    assert fitted(whole, len(body)) == (whole, body)
    assert truncation_notice(whole) is None


@pytest.mark.parametrize("refused", [{"tool": LONG}, {"args": {"cards": LONG}}, {"args": {"cards": [0] * 60_000}}])
def test_another_clients_huge_refused_move_keeps_the_score(refused):
    whole = game(lambda move: {}, **refused)
    short, body = fitted(whole, MOST)
    assert len(body) <= MOST
    assert msgspec.structs.replace(verify(short), run_hash="") == msgspec.structs.replace(verify(whole), run_hash="")


def test_a_malformed_move_stays_malformed():
    args = bounded_args("shop_buy", {"card": LONG, "pack": 0, "why": LONG, "notes": "kept"})
    assert args == {"card": "…", "pack": 0, "notes": "kept"}
    with pytest.raises(BadAction):
        parse_act("shop_buy", args)


def test_a_hosted_move_keeps_what_the_game_reads():
    move = truncated_move(MoveBody(move=0, tool="discard", args={"cards": [1], "why": [LONG]}, reasoning=LONG), 1_000)
    assert (move.args, move.diagnostic) == ({"cards": [1]}, {"shortened": True})
    assert 990 < len(msgspec.json.encode(move.reasoning)) <= 1_000


def test_a_game_past_its_allowance_keeps_only_its_moves():
    body = MoveBody(move=0, tool="play_hand", args={"cards": [1], "notes": "n"}, reasoning="why", tokens_in=7)
    kept = hosted_decision(body, None, GAME_ALLOWANCE)
    assert (kept.args, kept.reasoning, kept.tokens_in) == ({"cards": [1]}, None, 7)
    assert (kept.diagnostic, hosted_decision(body, None, 0).diagnostic) == ({"shortened": True}, None)
    assert is_same_move(body, move_digest(kept.tool, kept.args))
