"""The table against games recorded on the real Balatro."""

import re
import subprocess
import sys

from runner.table import Table
from tests.shared_data import SHARED, needs_shared, read_lines, shared_files, sweep

pytestmark = needs_shared


def shape(value, path=""):
    """Every path in a reply, with the type found there."""
    yield path, type(value).__name__
    if isinstance(value, dict):
        for name, inner in value.items():
            # balatrobot also fills `enhancement` on jokers and consumables, with internal text.
            if name == "modifier" and value["set"] not in ("DEFAULT", "ENHANCED"):
                inner = {mark: text for mark, text in dict(inner).items() if mark != "enhancement"} or []
            yield from shape(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for inner in value:
            yield from shape(inner, f"{path}[]")


def test_states_have_the_keys_and_types_of_real_ones():
    real, ours, phases = set(), set(), set()
    for path in shared_files("recordings/llm")[::16]:
        head, *steps = read_lines(path)
        table = Table()
        order = next(list(step["state"]["hands"]) for step in steps if step["state"])
        table.call("start", head | {"hand_order": order})
        for step in steps:
            if "stop" in step or "stale_payout" in step:
                break
            if not step.get("refused"):
                state = table.call(step["method"], step["params"])
                if step["state"]:
                    assert state.keys() == step["state"].keys(), (path.name, step["method"], state["state"])
                    real.update(shape(step["state"]))
                    ours.update(shape(state))
                    phases.add(state["state"])
    assert len(phases) == 6
    assert ours == real


def test_every_recorded_game_is_reproduced_over_http(start_command):
    """Two tables take half of the games each."""
    recorded = sorted((SHARED / "recordings").rglob("*.jsonl.xz"))
    assert len(recorded) == 289
    games = sweep(recorded, every=16)
    script = [sys.executable, SHARED / "replay_recordings.py"]
    replays = [
        subprocess.Popen([*script, str(start_command()[1]), *half], stdout=subprocess.PIPE, text=True)
        for half in (games[::2], games[1::2])
    ]
    output = "".join(replay.communicate()[0] for replay in replays)
    totals = re.findall(r"^(\d+) of (\d+) games reproduced", output, re.MULTILINE)
    assert [sum(map(int, column)) for column in zip(*totals, strict=True)] == [len(games)] * 2, output
