"""`runner mcp --http` as a child process, driven by the SDK's client and by plain requests of protocol 2025-03-26."""

import gzip
import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest

from runner import GameClient
from tests.boards import run_async, running_board
from tests.runner.client.agents import verdict_of

TOKEN = "0f3a9c1e7b5d2468ace0"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
HELLO = {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "plain", "version": "1"}}


@contextmanager
def serving(folder, game="practice", **variables):
    command = [sys.executable, "-m", "runner", "mcp", "--http", "--port", "0", "--game", game, "--runs-dir", "runs"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=folder, env=os.environ | variables
    ) as process:
        try:
            line = process.stdout.readline()
            assert TOKEN not in line
            with httpx.Client(headers={"Accept": "application/json, text/event-stream"}, timeout=30) as http:
                url = re.search(r"http://\S+", line)[0]
                yield SimpleNamespace(url=url, process=process, http=http, runs=Path(folder, "runs"))
        finally:
            process.kill()


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("mcp")).joinpath(".env").write_text(f"MCP_TOKEN={TOKEN}\n")
    with serving(folder) as server:
        yield server


def post(server, method, params, headers):
    return server.http.post(
        server.url, json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers=headers
    )


def call_in_new_session(server, tool, headers=BEARER, **args):
    hello = post(server, "initialize", HELLO, headers)
    assert hello.json()["result"]["protocolVersion"] == "2025-03-26"
    ready = server.http.post(
        server.url, json={"jsonrpc": "2.0", "method": "notifications/initialized"}, headers=headers
    )
    assert ready.status_code == 202
    reply = post(server, "tools/call", {"name": tool, "arguments": args}, headers)
    assert server.http.delete(server.url, headers=headers).status_code == 405  # the protocol's "no session to end"
    return json.loads(reply.json()["result"]["content"][0]["text"])


def lose(server, headers):
    """Four hands of one card lose on any seed."""
    call_in_new_session(server, "select_blind", headers, notes=f"the token is {TOKEN}")
    return [call_in_new_session(server, "play_hand", headers, cards=[0]) for _ in range(4)][-1]


def test_a_game_outlives_its_sessions_and_keeps_no_token(guarded):
    call_in_new_session(guarded, "start_run", seed="BENCH01")
    last = lose(guarded, BEARER)
    verdict = verdict_of(path := guarded.runs / last["transcript"])
    assert (verdict.outcome, verdict.score, verdict.tally.actions) == ("lost", last["final_score"], 5)
    assert "the token is [hidden]" in (text := gzip.decompress(path.read_bytes()).decode())
    assert TOKEN not in text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_plays(guarded, mode):
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async def call(tool, **args):
        async with (
            httpx2.AsyncClient(headers=BEARER) as http,
            Client(streamable_http_client(guarded.url, http_client=http), mode=mode) as client,
        ):
            assert tool in [each.name for each in (await client.list_tools()).tools]
            return await client.call_tool(tool, args)

    run_async(call("start_run", seed="BENCH02"))
    assert len(run_async(call("select_blind")).structured_content["hand_cards"]) == 8
    refused = run_async(call("play_hand", cards=[99]))
    assert (refused.is_error, refused.structured_content["legal_actions"][0]) == (True, "play_hand")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 401),
        ({"Authorization": f"Bearer {TOKEN[:-1]}"}, 401),
        ({"Authorization": "Bearer é".encode()}, 401),
        (BEARER | {"Origin": "https://site.example"}, 403),
        (BEARER | {"Host": "site.example"}, 421),
        (BEARER | {"Origin": "http://localhost:3000", "Mcp-Session-Id": "of-an-earlier-server"}, 200),
    ],
)
def test_who_may_call(guarded, headers, status):
    assert post(guarded, "tools/list", {}, headers).status_code == status


def test_it_listens_on_loopback_only(guarded):
    assert {each.laddr.ip for each in psutil.Process(guarded.process.pid).net_connections()} == {"127.0.0.1"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one child")
def test_ctrl_c_loses_no_move():
    with serving(".") as server:
        call_in_new_session(server, "start_run", {}, seed="BENCH01")
        state = call_in_new_session(server, "select_blind", {})
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 130
    assert [verdict_of(path).tally.actions for path in Path("runs").glob("*.json.gz")] == [1]
    with GameClient("practice", name="mcp-client", runs_dir="runs") as client:
        resumed = client.start_run("BENCH01", resume=True)
    assert [card.key for card in resumed.hand_cards] == [card["key"] for card in state["hand_cards"]]


def test_a_game_begun_on_one_thread_is_resumed_on_another():
    """As the server's calls are, whose threads come and go."""
    with GameClient("practice", runs_dir="runs") as client, ThreadPoolExecutor(1) as thread:
        thread.submit(client.start_run, "BENCH01").result()
        state = client.execute_action({"tool": "select_blind"})
        assert client.start_run("BENCH01", resume=True) == state


def test_a_hosted_game_is_played():
    with running_board() as board, serving(".", "hosted", SUBMIT_URL=board.url) as server:
        assert "is public" in call_in_new_session(server, "start_run", {})["notices"][0]
        last = lose(server, {})
    assert (last["outcome"], (server.runs / last["transcript"]).exists()) == ("lost", True)


def test_bad_options_are_named(runner):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        busy = runner("mcp", "--http", "--game", "practice", "--port", port)
    assert (busy.exit_code, f"cannot listen on 127.0.0.1:{port}" in busy.output) == (1, True)
    assert "only with --http" in runner("mcp", "--port", 0).output
    assert "MCP_TOKEN in the environment" in runner("mcp", "--http", "--port", 0, MCP_TOKEN="“quoted”").output
