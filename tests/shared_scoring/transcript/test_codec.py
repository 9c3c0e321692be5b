import json
import tracemalloc

import pytest

from shared_scoring.actions import Act, BadAction, game_call, offered, parse_act
from shared_scoring.transcript import codec
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript, encode_transcript
from tests.games import honest_body


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_marked_encodings_read_the_same(encoding):
    text = json.dumps(honest_body(model="模型"), ensure_ascii=False)
    assert decode_transcript(text.encode(encoding)) == decode_transcript(text.encode())


@pytest.mark.parametrize(
    ("sent", "read"),
    [("a\udc00b", "a\ufffdb"), ("cut \ud83d", "cut \ufffd"), ("\ud83d😀 \\ud83d \0", "\ufffd😀 \\ud83d \0")],
)
def test_half_a_surrogate_pair_does_not_cost_the_run(sent, read):
    body = honest_body()
    body["moves"][0]["reasoning"] = sent
    assert decode_transcript(json.dumps(body).encode()).moves[0].reasoning == read


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "empty"),
        (b"{", "not JSON"),
        (b"\xff\x00\x01", "not JSON"),
        (b"[]", "Expected `object`"),
        (json.dumps(honest_body() | {"moves": []}).encode(), r"\$\.moves"),
        (json.dumps(honest_body() | {"schemaVersion": 2}).encode(), "schemaVersion"),
        (json.dumps(honest_body() | {"submittedAt": float("nan")}).encode(), "not JSON"),
        (b'{"x":' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(8),
)
def test_a_malformed_body_names_its_cause(body, cause):
    with pytest.raises(MalformedTranscript, match=cause):
        decode_transcript(body)


def test_a_transcript_is_written_with_every_field_that_evalatro_requires():
    transcript = decode_transcript(json.dumps(honest_body()).encode())
    written = json.loads(encode_transcript(transcript))
    assert decode_transcript(encode_transcript(transcript)) == transcript
    assert written["runRecord"]["error"] is None
    assert {"label", "set", "enhancement", "edition", "seal"} <= written["finalState"]["hand_cards"][0].keys()
    assert "baseURLHost" in written["model"]


@pytest.mark.parametrize(
    ("tool", "args", "call"),
    [
        ("select_blind", None, ("select", {})),
        ("play_hand", {"cards": [0, 2.0], "notes": "x"}, ("play", {"cards": [0, 2]})),
        ("shop_buy", {"card": 0, "pack": None}, ("buy", {"card": 0})),
        ("pack_pick", {"card": 1, "skip": False}, ("pack", {"card": 1})),
        ("pack_pick", {"skip": True}, ("pack", {"skip": True})),
        ("rearrange_jokers", {"order": [1, 0]}, ("rearrange", {"jokers": [1, 0]})),
    ],
)
def test_an_action_becomes_balatrobots_call(tool, args, call):
    assert game_call(parse_act(tool, args)) == call


@pytest.mark.parametrize(
    ("tool", "args", "code"),
    [
        ("set", {"money": 99}, "UNKNOWN_TOOL"),
        ("play_hand", [0], "BAD_ARGS"),
        ("play_hand", {}, "BAD_ARGS"),
        ("play_hand", {"cards": [True]}, "BAD_ARGS"),
        ("shop_buy", {"card": 0, "pack": 0}, "BAD_ARGS"),
        ("pack_pick", {"skip": False}, "BAD_ARGS"),
    ],
)
def test_a_bad_action_has_a_code(tool, args, code):
    with pytest.raises(BadAction) as caught:
        parse_act(tool, args)
    assert caught.value.code == code


def test_actions_are_offered_by_phase():
    assert offered("BLIND_SELECT") == ("select_blind", "skip_blind")
    assert offered("GAME_OVER") == ()
    assert parse_act("cash_out", ["ignored"]) == Act("cash_out")


@pytest.mark.parametrize("step", range(1, 14))
def test_halves_are_mended_wherever_a_step_ends(step, monkeypatch):
    monkeypatch.setattr(codec, "_STEP", step)
    sent = r'"\ud800\ud83d\ude00\\ud800é\\\udc00\ud800"'
    for encoding in ("utf-8", "utf-16"):
        assert codec.readable_json(sent.encode(encoding)) == r'"\ufffd\ud83d\ude00\\ud800é\\\ufffd\ufffd"'.encode()


@pytest.mark.parametrize("filler", [rb"\ud800", rb"\\\udc00a", b"a" * 999 + "😀".encode()], ids=len)
def test_mending_holds_little_more_than_twice_the_text(filler):
    body = filler * (2**21 // len(filler))
    tracemalloc.start()
    try:
        codec.readable_json(body)
        assert tracemalloc.get_traced_memory()[1] < 3 * len(body)
    finally:
        tracemalloc.stop()
