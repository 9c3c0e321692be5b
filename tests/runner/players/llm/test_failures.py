"""A provider's failure is waited out or ends the turn. It is never a move."""

import threading
from email.utils import formatdate
from time import time

import pytest

from runner.faults import ProviderFault
from runner.players.llm import ModelPlayer
from tests.providers import HANG_UP, USAGE, Raw, completion, in_turn, scripted_provider, text_reply, tool_reply
from tests.runner.players.llm.turns import PLAY, decide, facing, spec_for, turn_in

PASSING = {
    "error in a 200": {"id": "gen-1", "error": {"message": "overloaded", "code": 502}},
    "rate limit in a 200": {"choices": None, "usage": None, "error": {"code": 429, "metadata": {"raw": "slow down"}}},
    "error in the choice": {"choices": [{"message": {"content": "so"}, "error": {"message": "lost", "code": 502}}]},
    "no choices": {"id": "gen-1"},
    "null choices": {"choices": None},
    "empty choices": {"choices": []},
    "null message": {"choices": [{"message": None}]},
    "broken off": text_reply("I would play", finish_reason=None, usage=None),
    "finished by an error": text_reply("", finish_reason="error", usage=None),
    "blank body": Raw(body="\n\n\n"),
    "half a body": Raw(body='{"choices": [{"mess'),
    "bottomless body": Raw(body="[" * 100_000),
    "bad gzip": Raw(body="plain", headers={"Content-Encoding": "gzip"}),
    "web page": Raw(body="<html>hello</html>"),
    "gateway page": Raw(502, "<html>Bad gateway</html>"),
    "408": Raw(408),
    "hang-up": HANG_UP,
}


@pytest.mark.parametrize("failure", PASSING.values(), ids=PASSING)
def test_a_passing_failure_is_retried_with_the_same_request(failure):
    decision, provider = decide(failure, PLAY)
    assert (decision.tool, decision.tokens_in, decision.diagnostic) == ("play_hand", 100, {"providerRetries": 1})
    assert provider.requests[0] == provider.requests[1]
    assert len(provider.waits) == 1


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        (Raw(401, {"error": {"message": '{"tool": "play_hand", "args": {"cards": [0]}}'}}), "check the key"),
        ({"error": {"message": "who are you", "code": 401}}, "error 401: who are you"),
        ({"error": {"message": "pay up", "code": 402}}, "credit"),
        (Raw(429, {"error": {"message": "all spent", "code": "insufficient_quota"}}), "all spent"),
        ({"error": {"message": "too long", "code": "400"}}, "error 400: too long"),
        (Raw(400, [{"error": {"code": 400, "message": "bad field", "status": "INVALID_ARGUMENT"}}]), "bad field"),
        (Raw(400, {"error": "just text"}), "just text"),
        (Raw(400, {"object": "error", "message": "unwrapped", "code": 400}), "unwrapped"),
        (Raw(404, "<html>nothing</html>"), "Not Found .check the base URL"),
        (Raw(400, {"error": {"message": "reasoning_effort is unsupported"}}), "reasoning_effort"),
    ],
)
def test_a_lasting_failure_ends_the_turn_at_once(failure, said):
    with facing(failure, PLAY) as (player, provider), pytest.raises(ProviderFault, match=said):
        player.decide(turn_in())
    assert (len(provider.requests), provider.waits) == (1, [])


def test_waits_grow_and_end_in_a_fault_that_keeps_what_was_paid():
    failure = {"choices": [], "usage": USAGE | {"cost": 0.5}}
    with facing(failure) as (player, provider), pytest.raises(ProviderFault, match=r"choices, usage.*7 times") as fault:
        player.decide(turn_in())
    assert [2**n <= wait <= 1.25 * 2**n for n, wait in enumerate(provider.waits)] == [True] * 6
    assert (fault.value.tokens_in, fault.value.tokens_out, fault.value.cost_usd) == (700, 70, 3.5)


def test_a_failed_attempt_is_paid_for_with_the_move():
    paid = USAGE | {"cost": 0.25}
    decision, _ = decide({"error": {"code": 502}, "usage": paid}, tool_reply("discard", usage=paid))
    assert (decision.tokens_in, decision.tokens_out, decision.cost_usd) == (200, 20, 0.5)


@pytest.mark.parametrize(
    ("headers", "least", "most"),
    [({"Retry-After": "40"}, 40, 40), ({"retry-after-ms": "9000"}, 9, 9), ({"Retry-After": "soon"}, 1, 1.25)],
)
def test_retry_after_is_honoured(headers, least, most):
    _, provider = decide(Raw(429, headers=headers), PLAY)
    assert least <= provider.waits[0] <= most


def test_a_wait_of_hours_is_not_sat_through():
    with pytest.raises(ProviderFault, match="asks for a wait"):
        decide(Raw(429, headers={"Retry-After": formatdate(time() + 7_200, usegmt=True)}), PLAY)


def test_each_wait_is_announced_with_its_cause():
    told = []
    with scripted_provider(in_turn(Raw(503, "busy", {"Retry-After": 5}), PLAY)) as provider:
        player = ModelPlayer(spec_for(provider.base_url), on_wait=lambda *wait: told.append(wait), sleep=float)
        player.decide(turn_in())
        player.close()
    assert told == [("error 503: busy", 5)]


def test_a_server_that_is_down_is_a_provider_fault():
    with scripted_provider(in_turn(PLAY)) as provider:
        player = ModelPlayer(spec_for(provider.base_url), sleep=float)
    with pytest.raises(ProviderFault, match="the connection failed"):
        player.decide(turn_in())
    player.close()


def test_a_reply_that_drips_for_ever_meets_the_deadline_and_is_hung_up_on():
    hung_up = threading.Event()

    def drip():
        try:
            while not hung_up.wait(0.01):
                yield b" "
        finally:
            hung_up.set()

    decision, provider = decide(Raw(body=drip()), PLAY, timeout=0.3)
    assert decision.tool == "play_hand"
    assert provider.waits
    assert hung_up.wait(30)


def test_whitespace_may_come_before_the_answer():
    body = iter([b" \n", b"\n", b'{"choices": [{"message": {"tool_calls": [{"function": {"name": "discard"}}]}}]}'])
    assert decide(Raw(body=body))[0].tool == "discard"


def test_a_server_without_a_tool_parser_is_found_by_the_first_request():
    message = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
    with pytest.raises(ProviderFault, match=r"--enable-auto-tool-choice and --tool-call-parser.*MODEL_MODE=json"):
        decide(Raw(400, {"object": "error", "message": message, "code": 400}), PLAY)


def test_a_server_that_loses_every_call_fails_the_preflight():
    with pytest.raises(ProviderFault, match="--tool-call-parser"):
        decide(text_reply("Hm."), completion({"tool_calls": []}, "tool_calls"))


def test_where_the_preflight_passes_the_missing_call_is_the_models():
    lost = completion({"tool_calls": []}, "tool_calls")
    with facing(lost, lost, tool_reply("select_blind"), lost) as (player, provider):
        first, second = player.decide(turn_in()), player.decide(turn_in())
    assert (first.tool, first.tokens_in, second.tool, len(provider.requests)) == ("no_tool_call", 300, first.tool, 5)
