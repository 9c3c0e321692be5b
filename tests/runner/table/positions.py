"""Ways to reach a phase at the table."""

import pytest

from runner.rpc import ERROR_CODES, RpcError

START = {"deck": "RED", "stake": "WHITE", "seed": "TABLE1"}
_ROUTE = (
    ("MENU", [("start", START)]),
    ("BLIND_SELECT", [("select", {})]),
    ("SELECTING_HAND", [("set", {"chips": 1000, "money": 100}), ("play", {"cards": [0]})]),
    ("ROUND_EVAL", [("cash_out", {})]),
    ("SHOP", [("buy", {"pack": 0})]),  # a run's first pack holds jokers
)
MENU, BLINDS, HAND, EVAL, SHOP = (phase for phase, _ in _ROUTE)
PACK = "SMODS_BOOSTER_OPENED"


def reach(table, phase):
    state = table.call("menu")
    for before, calls in _ROUTE:
        if before == phase:
            break
        for call in calls:
            state = table.call(*call)
    assert state["state"] == phase
    return state


def keys(state, area):
    return [card["key"] for card in state[area]["cards"]]


def refusal(table, method, params=None):
    """The error, from a call that must change nothing."""
    before = table.call("gamestate")
    with pytest.raises(RpcError) as caught:
        table.call(method, params)
    assert caught.value.code == ERROR_CODES[caught.value.name]
    assert table.call("gamestate") == before
    return caught.value
