"""The action registry as MCP tools, on one `GameClient`."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import anyio.to_thread
import msgspec
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from runner.client.game_client import GameClient
from runner.faults import Fault, ModelFault, RunnerFault
from runner.players.llm.values import Scrub
from shared_scoring.actions import PEEK
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.version import VERSION

Json = dict[str, Any]

_START = "start_run"
_START_ARGUMENTS: Json = {
    "deck": {"type": "string", "enum": list(DECKS), "description": "By default, the configured one."},
    "stake": {"type": "string", "enum": list(STAKES), "description": "By default, the configured one."},
    "seed": {"type": "string", "description": "Letters and digits. By default, a random one."},
    "resume": {"type": "boolean", "description": "True to go on with the unfinished game on this seed."},
}
_INSTRUCTIONS = (
    "Play Balatro: call start_run, then one of the state's legal_actions at a time, until the reply has an outcome. "
    "Every reply is the new state. Its `memory` has your last move, your tags and the cards not yet seen this round. "
    "Reach each blind's target with poker hands before your hands run out, and buy jokers between blinds. "
    "Indices count from 0 and can change after any move. A refused move changes nothing, "
    "but lowers the score, and a long series of them ends the game."
)
_HOSTED_START = (
    "Begin a game that a public board deals. Every game is published and counts. One in play is resigned, and counts "
    "as it stands. One that was left open earlier is resumed."
)
_HOSTED_ARGUMENTS = {name: _START_ARGUMENTS[name] for name in ("deck", "stake")}


def _tools(*, is_hosted: bool = False) -> list[types.Tool]:
    actions = [tool["function"] for tool in GameClient.get_tools()]
    return [
        types.Tool(
            name=_START,
            description=_HOSTED_START if is_hosted else "Begin a game, leaving any that is in play.",
            input_schema={"type": "object", "properties": _HOSTED_ARGUMENTS if is_hosted else _START_ARGUMENTS},
        ),
        types.Tool(
            name=PEEK,
            description="See the table again. This is not a move.",
            input_schema={"type": "object", "properties": {}},
            annotations=types.ToolAnnotations(read_only_hint=True),
        ),
        *(types.Tool(name=a["name"], description=a["description"], input_schema=a["parameters"]) for a in actions),
    ]


class _Calls:
    """Answers tool calls one at a time, though a client may send several at once."""

    def __init__(self, client: GameClient, scrub: Scrub) -> None:
        self._client, self._scrub, self._lock = client, scrub, threading.Lock()

    def answer(self, name: str, arguments: Json) -> types.CallToolResult:
        with self._lock:
            try:
                self._make(name, arguments)
                return _result(msgspec.to_builtins(self._client.get_state()) | self._status())
            except Fault as fault:
                return self._error(fault)
            except Exception as error:  # the SDK would send its text as it is
                return self._error(RunnerFault(f"{type(error).__name__}: {error}"))

    def close(self) -> None:
        _on_stop(signal.SIG_IGN)  # a client sends SIGTERM soon after closing stdin
        with self._lock:
            self._client.close()

    def close_and_exit(self, number: int, frame: object) -> NoReturn:
        """Handle a signal. A plain exit would wait for the SDK's thread, which is blocked on stdin."""
        try:
            self.close()
        finally:
            os._exit(128 + number)

    def _make(self, name: str, arguments: Json) -> None:
        if name == _START:
            if not isinstance(resume := arguments.get("resume") or False, bool):
                raise ModelFault("BAD_ARGS", "`resume` must be true or false")
            deck, stake = arguments.get("deck"), arguments.get("stake")
            self._client.start_run(arguments.get("seed"), deck=deck, stake=stake, resume=resume)
        elif name != PEEK:
            self._client.execute_action({"tool": name, "args": arguments})

    def _error(self, fault: Fault) -> types.CallToolResult:
        """Reply with a scrubbed fault, since it may name the user's folders and goes to a model's provider."""
        error = {"error": self._scrub(str(fault)), "code": fault.code, "explanation": self._scrub(fault.explanation)}
        return _result(error | self._status(), is_error=True)

    def _status(self) -> Json:
        """Gather what the state alone does not say. The file's folder is withheld, as a provider would read it."""
        client = self._client
        status: Json = {"legal_actions": client.get_valid_actions()}
        if notices := client.take_notices():
            status["notices"] = list(map(self._scrub, notices))
        if turn := client.turn:
            status |= {"target_ante": turn.target_ante} | ({"notes": turn.notes} if turn.notes else {})
            known = {"memory": turn.memory, "rarities": turn.rarities, "planets": turn.planets}
            status |= {name: msgspec.to_builtins(facts) for name, facts in known.items() if facts}
            if client.outcome:
                status["outcome"] = client.outcome
            if client.transcript_path:
                status["final_score"] = client.transcript().run_record.score
                status["transcript"] = client.transcript_path.name
        return status


def _result(content: Json, *, is_error: bool = False) -> types.CallToolResult:
    text = msgspec.json.encode(content)
    return types.CallToolResult(
        content=[types.TextContent(text=text.decode())], structured_content=msgspec.json.decode(text), is_error=is_error
    )


def _on_stop(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


@contextmanager
def game_server(client: GameClient, scrub: Scrub) -> Iterator[Server[Any]]:
    """Make the MCP server, for any transport. Leaving it, or a signal, closes the client and so saves its game."""
    calls, tools = _Calls(client, scrub), _tools(is_hosted=client.is_hosted)
    _on_stop(calls.close_and_exit)

    async def list_tools(ctx: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(ctx: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(calls.answer, params.name, params.arguments or {})

    try:
        yield Server(
            "anteproof", version=VERSION, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
        )
    finally:
        calls.close()


async def serve(client: GameClient, scrub: Scrub) -> None:
    """Serve over stdio, until stdin closes or a signal comes."""
    with game_server(client, scrub) as server:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
