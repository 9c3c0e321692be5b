import runpy
import sys
from pathlib import Path

from runner import GameClient
from tests.games import honest_body
from tests.runner.client.agents import verdict_of

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"


def test_the_ten_line_agent(capsys):
    path = EXAMPLES / "ten_lines.py"
    assert len(path.read_text().splitlines()) <= 10
    runpy.run_path(str(path))
    assert capsys.readouterr().out == f"lost {verdict_of(Path('game.json')).score} game.json\n"


def test_the_gymnasium_agent(capsys):
    runpy.run_path(str(EXAMPLES / "gymnasium_agent.py"))
    assert capsys.readouterr().out == f"lost {verdict_of(Path('game.json')).score} game.json\n"


def test_the_flush_player(runner, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    options = ["--game", "practice", "--seeds", "BENCH01", "--runs-per-seed", 1, "--runs-dir", "runs"]
    assert runner("bench", f"{EXAMPLES / 'flush_player.py'}:play", *options).exit_code == 0
    [verdict] = map(verdict_of, Path("runs").glob("*.json.gz"))
    assert (verdict.legality, verdict.tally.max_ante) == (1, 3)


def test_the_langchain_tools():
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.utils.function_calling import convert_to_openai_tool

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools):
            assert [convert_to_openai_tool(tool) for tool in tools] == GameClient.get_tools()
            return self

    body = honest_body()
    moves = [{"tool": "fold", "args": {}}, {"tool": "cash_out", "args": {}}, *body["moves"]]
    calls = [{"name": move["tool"], "args": move["args"], "id": str(number)} for number, move in enumerate(moves)]
    model = Scripted(messages=(AIMessage("", tool_calls=[call]) for call in calls))
    with GameClient(game="practice") as client:
        messages = runpy.run_path(str(EXAMPLES / "langchain_tools.py"))["play"](model, client, body["config"]["seed"])
    errors = [message.content for message in messages if getattr(message, "status", None) == "error"]
    assert [error[:8] for error in errors] == ["There is", "NOT_NOW:"]
    verdict = verdict_of(client.save("game.json"))
    assert (verdict.outcome, verdict.tally.actions) == ("lost", len(body["moves"]) + 1)
