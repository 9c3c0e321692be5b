"""Evaluations with Inspect's mock model, as a program: Inspect takes over a process's logging and event loop.

It never imports the task, which Inspect must find by name. Every answer has its usage, or the mock would download a
tokenizer to count it.
"""

import json
import os
import sys
from pathlib import Path

import anyio
import inspect_ai
import rich.traceback
from inspect_ai.model import ContentReasoning, ModelOutput, ModelUsage, get_model

from tests.runner.client.routes import MOVES, ROUTES, SEED

KEY = "given-only-to-inspect-7c1e90ab"
QUIET = {"display": "none", "log_realtime": False, "ctl_server": False}
USAGE = {"input_tokens": 100, "input_tokens_cache_read": 40, "output_tokens": 10, "reasoning_tokens": 4}


def call(tool, **args):
    output = ModelOutput.for_tool_call("served-model", tool, args)
    output.message.content = [ContentReasoning(reasoning=f"my key is {KEY}")]
    return output


def text(content, stop_reason="stop"):
    return ModelOutput.from_content("served-model", content, stop_reason)


def unreadable():
    output = call("select_blind")
    output.message.tool_calls[0].parse_error = "Error parsing the arguments: {oops"
    return output


class StreamError(Exception):
    """What an SDK raises for an error inside a stream."""

    @property
    def body(self):
        return {"message": str(self), "code": "tool_use_failed"}


def evaluate(name, script=(), task_args=None, model_args=None, **options):
    """The model gives the script's answers, and then plays five cards at a time."""
    script, requests = list(script), []

    async def answer(messages, tools, tool_choice, config):
        names = [tool.name for tool in tools]
        requests.append({"messages": [each.text for each in messages], "tools": names, "choice": tool_choice})
        await anyio.sleep(0)
        if script:
            output = script.pop(0)
        else:
            tool = next(each for each in ("select_blind", "play_hand", "cash_out", "next_round") if each in names)
            output = call(tool, cards=[0, 1, 2, 3, 4]) if tool == "play_hand" else call(tool)
        if isinstance(output, Exception):
            raise output
        is_error = output.stop_reason in ("model_length", "content_filter")
        output.usage = ModelUsage() if is_error else ModelUsage(**USAGE, total_tokens=150)
        return output

    model = get_model("mockllm/model", custom_outputs=answer, api_key=KEY, memoize=False, **(model_args or {}))
    task_args = {"seeds": "BENCH01", "runs_dir": name} | (task_args or {})
    [log] = inspect_ai.eval("anteproof/balatro", model=model, task_args=task_args, **QUIET, **options)
    samples = [
        {"seed": each.id, "score": next((score.model_dump() for score in (each.scores or {}).values()), None)}
        for each in log.samples
    ]
    return {"status": log.status, "samples": samples, "requests": requests}


def play_routes(base_url):
    """Inspect's real OpenAI-compatible provider plays each route of the scripted provider."""
    models = [
        get_model(
            f"openai-api/local/inspect-{route}",
            base_url=base_url.format(route),
            api_key=KEY,
            responses_api="responses" in route,
        )
        for route in ROUTES
    ]
    inspect_ai.eval(
        "anteproof/balatro",
        model=models,
        task_args={"seeds": SEED, "runs_dir": "routes", "max_decisions": MOVES},
        **QUIET,
    )


def refusal(**task_args):
    try:
        evaluate("refused", task_args=task_args)
    except Exception as error:
        return str(error)


if __name__ == "__main__":
    rich.traceback.Traceback.__rich_console__ = lambda *args: ()  # Inspect would draw one for every failed request
    track = {"seeds": ["BENCH01", 7], "deck": "blue", "target_ante": 1}
    bad = [text("Hmm."), text("Well."), unreadable(), text("I was", "max_tokens"), call("play_hand", cards=[0])]
    results = {
        "matrix": evaluate("matrix", task_args=track, epochs=2, temperature=0.5, max_tokens=16, reasoning_effort="low"),
        "bad": evaluate("bad", bad, {"max_consecutive_illegal": 4}, {"emulate_tools": True}, top_k=5),
        "limited": evaluate("limited", token_limit=400),
        "failed": evaluate("paused", [call("select_blind"), ValueError(f"account 4711 has no credit for {KEY}")]),
    }
    [paused] = Path("paused").glob("*.json.gz")
    Path("paused.json.gz").write_bytes(paused.read_bytes())
    results["resumed"] = evaluate("paused", task_args={"resume": True})
    results["attached"] = evaluate("attached", task_args={"game": "attach", "seeds": "A,B", "max_decisions": 2})
    results["refusals"] = [refusal(deck="pink"), refusal(game="hosted")]
    for reason in ("model_length", "content_filter"):
        results[reason] = evaluate(reason, [call("select_blind"), text("Account 4711 may not ask that.", reason)])
    results["no_parser"] = evaluate("no_parser", [text("", "tool_calls") for _ in range(3)])
    results["streamed"] = evaluate("streamed", [StreamError("No call for 4711")], {"max_decisions": 2})
    play_routes(sys.argv[2])
    Path(sys.argv[1]).write_text(json.dumps(results))
    os._exit(0)  # taking Inspect's modules apart takes a second
