import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runner.rpc import PRACTICE_ENGINE, RpcError
from runner.table import Table
from runner.table.methods import METHODS
from shared_scoring.catalog.cards import HANDS
from shared_scoring.game import pools, rounds
from shared_scoring.version import VERSION
from tests.runner.table.positions import BLINDS, EVAL, HAND, MENU, PACK, SHOP, START, keys, reach, refusal

BAD, STATE, FORBIDDEN, INTERNAL = "BAD_REQUEST", "INVALID_STATE", "NOT_ALLOWED", "INTERNAL_ERROR"


def test_health_says_that_this_is_practice(table):
    assert table.call("health") == {"status": "ok", "engine": PRACTICE_ENGINE, "version": VERSION}


def test_discover_describes_the_methods(table):
    document = table.call("rpc.discover")
    methods = {method["name"]: method for method in document["methods"]}
    assert document["info"]["version"] == "1.5.2"
    assert len(methods) == 24
    assert methods["play"]["params"][0]["schema"] == {"type": "array", "items": {"type": "integer"}}


def test_start_draws_a_seed_and_keeps_the_order_of_hands(table):
    first = table.call("start", START | {"seed": None})
    table.call("menu")
    second = table.call("start", START | {"seed": None, "hand_order": list(HANDS)[::-1]})
    assert first["seed"] != second["seed"]
    assert list(first["hands"]) == list(second["hands"])[::-1] == list(HANDS)


@pytest.mark.parametrize(
    ("phase", "method", "params", "name"),
    [
        (MENU, "dance", {}, BAD),
        (MENU, "health", "text", BAD),
        (MENU, "start", {"deck": "RED"}, BAD),
        (MENU, "start", START | {"deck": "b_red"}, BAD),
        (MENU, "start", START | {"seed": 7}, BAD),
        (MENU, "start", START | {"hand_order": ["Snap"]}, BAD),
        (MENU, "play", {}, BAD),  # types come before the phase
        (MENU, "play", {"cards": [True]}, BAD),
        (MENU, "play", {"cards": []}, STATE),  # and the phase before a method's own errors
        (MENU, "buy", {}, STATE),
        (MENU, "rearrange", {}, STATE),
        (MENU, "set", {"money": 1}, STATE),
        (MENU, "save", {"path": "run.json"}, STATE),
        (MENU, "screenshot", {"path": "shot.png"}, INTERNAL),
        (BLINDS, "start", START, STATE),
        (BLINDS, "reroll_boss", {}, FORBIDDEN),
        (BLINDS, "add", {"key": "j_joker"}, STATE),
        (HAND, "play", {"cards": []}, BAD),
        (HAND, "play", {"cards": [8]}, BAD),
        (HAND, "discard", {"cards": [0, 1, 2, 3, 4, 5]}, BAD),
        (HAND, "sell", {"joker": 0}, FORBIDDEN),
        (HAND, "rearrange", {"hand": [0]}, BAD),
        (HAND, "rearrange", {"jokers": [], "consumables": []}, BAD),
        (HAND, "set", {}, BAD),
        (HAND, "set", {"money": 9, "hands": -1}, BAD),
        (HAND, "set", {"money": 9, "shop": True}, FORBIDDEN),
        (HAND, "add", {"key": "j_nobody"}, BAD),
        (HAND, "add", {"key": "j_joker", "seal": "RED"}, BAD),
        (HAND, "add", {"key": "j_joker", "perishable": 0}, BAD),
        (HAND, "add", {"key": "c_fool", "edition": "FOIL"}, BAD),
        (HAND, "add", {"key": "v_blank"}, STATE),
        (EVAL, "sell", {"joker": 0}, STATE),
        (SHOP, "add", {"key": "H_A"}, STATE),
        (SHOP, "add", {"key": "p_arcana_normal_1"}, FORBIDDEN),
        (SHOP, "buy", {"card": 0, "pack": 0}, BAD),
        (SHOP, "buy", {"card": -1}, BAD),
        (SHOP, "rearrange", {"hand": []}, STATE),
        (PACK, "pack", {"skip": False}, BAD),
        (PACK, "rearrange", {"hand": []}, FORBIDDEN),
    ],
)
def test_refusals(table, phase, method, params, name):
    reach(table, phase)
    assert refusal(table, method, params).name == name


def test_null_and_unknown_parameters_are_ignored(table):
    reach(table, SHOP)
    assert table.call("buy", {"pack": 0.0, "card": None, "why": "fun"})["state"] == PACK


def test_set_changes_every_counter(table):
    reach(table, HAND)
    state = table.call("set", {"money": 1, "chips": 2, "ante": 3, "round": 4, "hands": 5, "discards": 6})
    assert (state["money"], state["ante_num"], state["round_num"]) == (1, 3, 4)
    assert [state["round"][name] for name in ("chips", "hands_left", "discards_left")] == [2, 5, 6]


def test_set_can_put_a_run_in_debt(table):
    reach(table, HAND)
    assert table.call("set", {"money": -3})["money"] == -3


def test_a_shop_that_was_left_lingers_without_its_cards(table):
    assert "shop" not in reach(table, EVAL)
    table.call("cash_out")
    assert table.call("next_round")["shop"] == {"count": 2, "limit": 2, "highlighted_limit": 1, "cards": []}


def test_set_restocks_the_shop_for_nothing(table):
    before, after = reach(table, SHOP), table.call("set", {"shop": True})
    assert keys(after, "shop") != keys(before, "shop")
    assert after["money"] == before["money"]


@pytest.mark.parametrize(
    ("phase", "area", "key", "marks"),
    [
        (EVAL, "jokers", "j_joker", {"edition": "FOIL", "eternal": True, "perishable": 2, "rental": True}),
        (HAND, "hand", "H_A", {"edition": "HOLO", "seal": "RED", "enhancement": "GLASS"}),
        (HAND, "consumables", "c_fool", {"edition": "NEGATIVE"}),
        (SHOP, "vouchers", "v_retcon", {}),
    ],
)
def test_add(table, phase, area, key, marks):
    reach(table, phase)
    card = table.call("add", {"key": key} | marks)[area]["cards"][-1]
    assert (card["key"], card["modifier"]) == (key, marks or [])


def test_aura_works_only_from_a_pack(table):
    reach(table, HAND)
    table.call("add", {"key": "c_aura"})
    assert refusal(table, "use", {"consumable": 0, "cards": [0]}).name == FORBIDDEN


def test_a_negative_joker_can_be_bought_but_not_picked_with_a_full_row(table, monkeypatch):
    monkeypatch.setattr(pools, "draw_edition", lambda *args, **options: "NEGATIVE")
    state = reach(table, SHOP)
    while not (jokers := [index for index, key in enumerate(keys(state, "shop")) if key.startswith("j_")]):
        state = table.call("reroll")
    for _ in range(5):
        table.call("add", {"key": "j_joker"})
    assert table.call("buy", {"card": jokers[0]})["jokers"]["limit"] == 6
    table.call("buy", {"pack": 0})
    assert refusal(table, "pack", {"card": 0}).name == FORBIDDEN
    table.call("sell", {"joker": 0})
    assert table.call("pack", {"card": 0})["jokers"]["limit"] == 7


def test_the_boss_can_be_rerolled_with_a_voucher(table):
    reach(table, SHOP)
    table.call("add", {"key": "v_directors_cut"})
    table.call("buy", {"voucher": 1})
    before, after = table.call("next_round"), table.call("reroll_boss")
    assert after["blinds"]["boss"]["name"] != before["blinds"]["boss"]["name"]
    assert after["money"] == before["money"] - 10


@pytest.mark.parametrize("ante", [39, 1000, 10**13])
def test_a_target_too_large_for_a_float_is_still_a_number(table, ante):
    reach(table, BLINDS)
    assert 1e308 < table.call("set", {"ante": ante})["blinds"]["boss"]["score"] < math.inf


def test_a_fault_in_the_engine_is_reported_and_undone(table, monkeypatch):
    reach(table, HAND)
    with monkeypatch.context() as patch:
        patch.setattr(rounds.scoring, "score_hand", lambda *args, **options: 1 / 0)
        error = refusal(table, "play", {"cards": [0]})
    assert (error.name, error.message) == (INTERNAL, "ZeroDivisionError: division by zero")
    assert table.call("play", {"cards": [0]})["round"]["hands_played"] == 1


VALUES = st.none() | st.booleans() | st.integers(-1, 9) | st.floats() | st.text(max_size=3)
CALLS = st.sampled_from(sorted(METHODS.keys() - {"save", "load", "screenshot"})).flatmap(
    lambda name: st.tuples(
        st.just(name),
        st.fixed_dictionaries({}, optional={param.name: VALUES | st.lists(VALUES) for param in METHODS[name].params}),
    )
)


@given(st.sampled_from([MENU, BLINDS, HAND, EVAL, SHOP, PACK]), st.lists(CALLS, max_size=20))
def test_any_call_gets_an_answer_or_a_refusal(phase, calls):
    table = Table()
    reach(table, phase)
    for call in calls:
        try:
            assert ": null" not in json.dumps(table.call(*call), allow_nan=False)
        except RpcError as error:
            assert error.name != INTERNAL
