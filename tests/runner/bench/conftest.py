import gzip
import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from tests.games import honest_body, long_body
from tests.providers import scripted_provider, tool_reply

ROOT = Path(__file__).resolve().parents[3]
LIVE = ("live", "--game", "practice", "--no-viewer")


def transcripts():
    return [json.loads(gzip.decompress(path.read_bytes())) for path in sorted(Path("runs").glob("*.json.gz"))]


def verdicts(runner):
    return [json.loads(line) for line in runner("verify", "--json", "runs/*.json.gz").stdout.splitlines()]


@cache
def script(seed):
    body = honest_body(seed) if seed == "SHORT" else long_body(seed)
    return [(move["tool"], move["args"]) for move in body["moves"]]


class ScriptedModel:
    """Plays a known game. It keeps its place in its notes, so it needs no memory and can be resumed."""

    def __init__(self):
        self.seed, self.asked, self.before_answer = "LONG9", [], lambda step: None

    def __call__(self, request, headers):
        found = re.search(r"next-step-(\d+)", json.dumps(request["messages"]))
        step = int(found[1]) if found else 0
        if (instead := self.before_answer(step)) is not None:
            return instead
        self.asked.append(step)
        tool, args = script(self.seed)[step]
        usage = {"prompt_tokens": 100, "completion_tokens": 10, "cost": 0.01}
        return tool_reply(tool, args | {"notes": f"next-step-{step + 1}"}, reasoning=f"thought {step}", usage=usage)


@pytest.fixture
def model():
    """Configured in the working directory's `.env`."""
    model = ScriptedModel()
    with scripted_provider(model) as provider:
        model.base_url, model.requests = provider.base_url, provider.requests
        settings = {"BASE_URL": provider.base_url, "BASE_KEY": "sk-planted0key0abcdef123456", "MODEL": "acme/scripted"}
        settings |= {"SEEDS": model.seed, "RUNS_PER_SEED": 1, "RUNS_DIR": "runs"}
        Path(".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        yield model


@pytest.fixture
def start_runner():
    """As a child process, so that it can be killed."""
    children = []

    def start(*arguments):
        command = [sys.executable, "-m", "runner", *map(str, arguments)]
        env = os.environ | {"PYTHONPATH": str(ROOT)}
        children.append(subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True))
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.communicate()
