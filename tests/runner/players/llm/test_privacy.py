"""Planted secrets reach the provider that they are for, and nothing else."""

import json
import logging
import traceback

import httpx
import pytest

from runner.faults import ProviderFault, RunnerFault
from runner.players.llm import ModelPlayer
from runner.players.llm.endpoint import public_host
from tests.providers import Raw, in_turn, scripted_provider, text_reply, tool_reply
from tests.runner.players.llm.turns import PLAY, decide, spec_for, turn_in

SECRET = "planted-0123456789"


def scrub(text):
    return text.replace(SECRET, "[secret]")


@pytest.mark.parametrize("key", ["", "ours"])
def test_no_variable_of_the_sdk_reaches_the_provider(monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET"):
        monkeypatch.setenv(f"OPENAI_{name}", SECRET)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {SECRET}\nX-Team: {SECRET}\nHost: {SECRET}")
    with scripted_provider(in_turn(PLAY)) as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.base_url)
        _, provider = decide(PLAY, api_key=key, extra_headers={"X-Title": "ours"})
    [headers] = provider.headers
    assert SECRET not in json.dumps([headers, provider.requests, provider.paths])
    assert (headers.get("authorization", ""), headers["x-title"]) == (key and "Bearer ours", "ours")
    assert other.requests == []


def test_a_base_url_keeps_its_query_and_password():
    with scripted_provider(in_turn(PLAY)) as provider:
        player = ModelPlayer(spec_for(provider.base_url.replace("//", "//a:b@") + "?api-version=1"))
        player.decide(turn_in())
        player.close()
    assert provider.paths == ["/v1/chat/completions?api-version=1"]
    assert provider.headers[0]["authorization"] == "Basic YTpi"


def test_a_redirect_is_not_followed():
    with scripted_provider(in_turn(PLAY)) as other, pytest.raises(ProviderFault, match="redirect"):
        decide(Raw(307, headers={"Location": f"{other.base_url}/chat/completions"}), api_key=SECRET)
    assert other.requests == []


def test_loopback_is_never_proxied(monkeypatch):
    with scripted_provider(in_turn(PLAY)) as proxy:
        monkeypatch.delenv("NO_PROXY")
        for name in ("HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.base_url.removesuffix("/v1"))
        _, provider = decide(PLAY)
    assert (len(provider.requests), proxy.requests) == (1, [])


@pytest.mark.parametrize(
    "reply",
    [
        tool_reply("x" * 50 + SECRET, {SECRET: [SECRET], "notes": "x" * 3_990 + SECRET}, reasoning=SECRET),
        tool_reply("play_hand", '{"notes": "\\u0070' + SECRET[1:] + '"}'),
        tool_reply("play_hand", "{" + SECRET),
        text_reply(SECRET, finish_reason=SECRET),
    ],
)
def test_an_echo_in_an_answer_is_scrubbed_before_it_is_cut(reply):
    kept = repr(decide(reply, scrub=scrub)[0])
    assert "[secret]" in kept
    assert "planted" not in kept


@pytest.mark.parametrize("status", [401, 500])
def test_an_echo_in_an_error_is_scrubbed_and_nothing_is_logged(status, caplog, monkeypatch):
    monkeypatch.setenv("OPENAI_LOG", "debug")
    caplog.set_level(logging.DEBUG)
    with pytest.raises(ProviderFault, match=r"\[secret\]") as fault:
        decide(Raw(status, {"error": "x" * 478 + SECRET}), scrub=scrub, api_key=SECRET)
    assert "planted" not in "".join(traceback.format_exception(fault.value))
    assert (fault.value.__context__, caplog.records) == (None, [])


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"api_key": f"{SECRET}\nmore"}, "key holds a line break"),
        ({"extra_headers": {"X-Key": f"{SECRET}é"}}, "entry 1 of extraHeaders"),
        ({"base_url": SECRET}, "base URL is not"),
    ],
)
def test_what_cannot_be_sent_is_named_but_not_quoted(changes, said):
    with scripted_provider(in_turn(PLAY)) as provider, pytest.raises(RunnerFault, match=said) as fault:
        ModelPlayer(spec_for(**{"base_url": provider.base_url} | changes))
    assert SECRET not in str(fault.value)


def test_a_private_host_is_recorded_as_local():
    private = ["localhost", "127.1", "10.1.2.3", "100.64.0.9", "[::1]", "[::ffff:192.168.0.2]", "gpu", "a.LAN."]
    assert {public_host(httpx.URL(f"http://{host}:8000/v1")) for host in private} == {"local"}
    assert public_host(httpx.URL("https://me:pw@API.example.com:8443/v1?key=1")) == "api.example.com"
