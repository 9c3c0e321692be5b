"""`runner mcp` as a child process, driven by the SDK's own client."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from shared_scoring.actions import ACTIONS
from tests.games import honest_body
from tests.runner.client.agents import SECRET, verdict_of

COMMAND = ["-m", "runner", "mcp", "--runs-dir", "runs"]


def with_client(use, *options, mode="auto"):
    from mcp import Client, StdioServerParameters  # slow to import, so not at collection

    async def run():
        arguments = [*COMMAND, *(options or ("--game", "practice"))]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(server, mode=mode) as client:

            async def call(tool, /, **args):
                result = await client.call_tool(tool, args)
                assert json.loads(result.content[0].text) == result.structured_content
                assert result.is_error == ("code" in result.structured_content)
                return result.structured_content

            return await use(client, call)

    return asyncio.run(run())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_whole_game_is_played_and_kept(mode):
    body = honest_body()

    async def use(client, call):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["start_run", "get_game_state", *ACTIONS]
        assert tools["play_hand"].input_schema["required"] == ["cards"]
        assert (await call("get_game_state"))["code"] == "NO_RUN"
        assert "BLUE" in (await call("start_run", deck="pink"))["explanation"]

        state = await call("start_run", deck="RED", stake="WHITE", seed=body["config"]["seed"])
        refusal = await call("play_hand", cards=[0], notes="too soon")
        assert (refusal["code"], refusal["legal_actions"]) == ("NOT_NOW", ["select_blind", "skip_blind"])
        assert (await call("set", money=99))["code"] == "UNKNOWN_TOOL"
        assert await call("get_game_state") == state | {"notes": "too soon"}
        for move in body["moves"]:
            state = await call(move["tool"], **move["args"])
        assert (state["memory"]["last_move"]["hand"], state["memory"]["tags"]) == ("High Card", [])
        assert (await call("select_blind"))["code"] == "GAME_OVER"
        return state

    last = with_client(use, mode=mode)
    verdict = verdict_of(Path("runs", last["transcript"]))
    assert (verdict.outcome, verdict.score) == (last["outcome"], last["final_score"])
    assert (verdict.tally.actions, verdict.tally.illegal_actions) == (len(body["moves"]) + 2, 2)
    assert not list(Path("runs").glob("*.jsonl"))


def test_a_killed_server_loses_no_move_and_calls_at_once_are_made_in_turn():
    from mcp import MCPError

    async def first(client, call):
        await call("start_run", seed="BENCH01")
        await call("select_blind")
        states = await asyncio.gather(*(call("discard", cards=[0]) for _ in range(3)))
        assert sorted(state["discards_left"] for state in states) == [1, 2, 3]
        state = await call("get_game_state")
        [server] = [child for child in psutil.Process().children() if "mcp" in child.cmdline()]
        server.kill()
        with pytest.raises(MCPError):
            await call("get_game_state")
        return state

    async def second(client, call):
        return await call("start_run", seed="BENCH01", resume=True)

    assert with_client(first) == with_client(second)
    assert [verdict_of(path).tally.actions for path in Path("runs").glob("*.json.gz")] == [4]


def test_a_missing_game_is_an_error_of_the_call_and_not_of_the_server():
    async def use(client, call):
        return await call("start_run"), await call("get_game_state")

    started, seen = with_client(use, "--game", "spawn")
    assert (started["code"], seen["code"]) == ("GAME_FAULT", "NO_RUN")


def test_a_fault_names_neither_the_home_folder_nor_a_secret():
    Path(".env").write_text(f"BASE_KEY={SECRET}\n")
    (file := Path.home() / SECRET).parent.mkdir(exist_ok=True)
    file.touch()

    async def use(client, call):
        return await call("start_run")

    reply = with_client(use, "--game", "practice", "--runs-dir", str(file / "runs"))
    assert reply["error"] == reply["explanation"]
    assert reply["error"].replace("\\", "/").startswith("the runs folder ~/[hidden]/runs cannot be written")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
def test_sigterm_keeps_the_transcript_while_stdin_stays_open():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    requests = [("initialize", hello), ("tools/call", {"name": "start_run"}), ("tools/call", {"name": "select_blind"})]
    command = [sys.executable, *COMMAND, "--game", "practice"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        try:
            for number, (method, params) in enumerate(requests):
                request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
                print(json.dumps(request), file=server.stdin, flush=True)
                assert "result" in json.loads(server.stdout.readline())
            server.send_signal(signal.SIGTERM)
            server.wait(20)
        finally:
            server.kill()
    assert [verdict_of(path).outcome for path in Path("runs").glob("*.json.gz")] == ["cap"]


def test_a_key_that_an_agent_repeats_in_an_encoded_form_is_not_kept():
    Path(".env").write_text("BASE_KEY='Tr0ub&4dor-horse<3x'\n")

    async def use(client, call):
        await call("start_run")
        return await call("select_blind", notes=r"planted Tr0ub\u00264dor-horse%253c3x")

    assert "4dor" not in json.dumps(with_client(use))
    [journal] = Path("runs").rglob("*.jsonl")
    assert "planted [hidden]" in journal.read_text()
    assert "4dor" not in journal.read_text()
