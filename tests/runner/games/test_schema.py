"""A reply with a field of the wrong type is the game's fault, and never reaches a journal."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path
from random import Random

import msgspec
import pytest
from click.testing import CliRunner

from runner.cli import main
from runner.faults import GameFault
from runner.games.connection import Connection
from runner.games.remote import RemoteLink
from runner.games.schema import validate
from runner.session.journal import read_journal
from runner.table import Table, serving
from shared_scoring.observe import deck_of, observe
from shared_scoring.transcript.schema import State
from tests.runner.data.evalatro.stores import kept_runs
from tests.runner.games.faulty import Clock, DevBranch, Faulty
from tests.shared_data import needs_shared, read_lines, shared_files

# As JSON text, which can say more than Python's encoder will.
VALUES = ["null", '"7"', '"nan"', "true", "[1]", '{"a":1}', "2.5", "1e+30", "1e999", "9" * 400, f'"{"x" * 10_001}"']
NUMBERS = {"2.5", "1e+30"}
MAY_BE_ANY_NUMBER = {"chips", "mult", "score"}


@pytest.fixture
def received(monkeypatch):
    """What a link gives when the game sends this state, with the JSON text `value` at `path`."""
    reply = [b'{"result": {"status": "ok"}}']
    monkeypatch.setattr(Connection, "_post", lambda *_: reply[0])
    link = RemoteLink(0, Clock().pace(settle=1))

    def receive(state, path, value):
        holder = reduce(getitem, path[:-1], state)
        honest, holder[path[-1]] = holder[path[-1]], msgspec.Raw(value)
        reply[0], holder[path[-1]] = msgspec.json.encode({"result": state}), honest
        return link.state()

    return receive


def open_pack(game):
    """A state with something in every area."""
    game.table.call("start", {"seed": "TYPES", "deck": "MAGIC", "stake": "WHITE"})
    joker = {"key": "j_joker", "edition": "FOIL", "perishable": 3, "rental": True}
    route = [("select", {}), ("set", {"chips": 1000, "money": 100}), ("play", {"cards": [0]}), ("cash_out", {})]
    route += [("add", joker), ("buy", {"pack": 0}), ("pack", {"skip": True}), ("add", {"key": "p_arcana_normal_1"})]
    for call in route:
        game.table.call(*call)
    return game.answer("buy", {"pack": 1})


def fields(node, random, path=()):
    """Every path and its value, through one item of each list and one poker hand."""
    keys = list(node) if isinstance(node, dict) else list(range(len(node))) if isinstance(node, list) else []
    if keys and (isinstance(node, list) or path == ("hands",)):
        keys = [random.choice(keys)]
    for key in keys:
        yield (*path, key), node[key]
        if key != "example":
            yield from fields(node[key], random, (*path, key))


def journalled(raw):
    return msgspec.json.decode(msgspec.json.encode(observe(raw, deck_of(raw))), type=State)


@pytest.mark.parametrize("branch", [Faulty, DevBranch])
def test_any_field_with_any_value_is_named_in_a_fault_or_can_be_journalled(received, branch):
    state, random = open_pack(branch()), Random(branch.__name__)
    for path, honest in list(fields(state, random)):
        name = [key for key in path if isinstance(key, str) and key not in state["hands"]][-1]
        for value in VALUES if type(honest) is int else random.sample(VALUES, 5):
            try:
                raw = received(state, path, value)
            except GameFault as fault:
                never_rests = (path, value) in [(("pack",), "null"), (("state",), '"7"'), (("state",), '"nan"')]
                assert never_rests or name in str(fault).removeprefix("The game sent a state"), (path, value)
            else:
                assert journalled(raw) == observe(raw, deck_of(raw)), (path, value)
                allowed = NUMBERS if name in MAY_BE_ANY_NUMBER else {"null"} if name == "perishable" else ()
                assert type(honest) is not int or value in allowed, (path, value)


def test_numbers_as_lua_writes_them(received):
    state = open_pack(Faulty())
    assert journalled(received(state, ("money",), "1.2345678901235e+14")).money == 123_456_789_012_350
    assert journalled(received(state, ("ante_num",), "3.0")).ante == 3
    assert journalled(received(state, ("round", "chips"), "1.7e+308")).score.chips == 1.7e308


def test_only_the_phase_counts_at_the_menu(received):
    assert received({"state": "MENU", "hand": {"limit": 8}}, ("hand",), '"gone"')["state"] == "MENU"


@needs_shared
def test_recorded_replies_pass():
    states = [line["state"] for path in shared_files("recordings/llm")[::8] for line in read_lines(path)]
    assert len([validate(state) for state in states if state]) > 900


@pytest.mark.parametrize("value", [None, "four"])
def test_the_game_stops_with_a_readable_journal_and_resumes(value):
    table, spoil = Table(), True

    def call(method, params):
        state = json.loads(json.dumps(table.call(method, params)))
        if spoil and state.get("round", {}).get("hands_played"):
            state["round"]["hands_left"] = value
        return state

    with serving(call) as port:
        command = ["live", "naive", "--no-viewer", "--no-submit", "--game", "attach", "--game-port", str(port)]
        stopped = CliRunner().invoke(main, command, env={"RUNS_DIR": "runs", "SEED": "TYPES"}, catch_exceptions=False)
        assert stopped.exit_code and "$.round.hands_left" in stopped.output
        (journal,) = Path("runs").rglob("*.jsonl")
        assert read_journal(journal).pending_decision
        spoil = False
        resumed = CliRunner().invoke(main, command, env={"RUNS_DIR": "runs", "SEED": "TYPES"}, catch_exceptions=False)
    assert "Resuming" in resumed.output
    assert [(verdict.outcome, verdict.evidence) for _, verdict in kept_runs().values()] == [("lost", "replayed")]
