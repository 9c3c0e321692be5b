"""Kinds of impossible transcript, each refused by a named check at the right move.

An edit is carried through every later state, as a forger would carry it.
"""

import copy

import msgspec
import pytest

from tests.edits import EDITS, card, states_of
from tests.games import honest_body, judge, long_body
from tests.shared_data import SHARED, needs_shared, read_bytes


@pytest.fixture(params=["engine", pytest.param("real", marks=needs_shared)])
def body(request):
    if request.param == "engine":
        return long_body("LONG19")
    return msgspec.json.decode(read_bytes(SHARED / "submissions" / "1244924873.json.xz"))


def first(body, tool, leads_to=None, **args):
    states = states_of(body)
    return next(
        index
        for index, move in enumerate(body["moves"])
        if move["tool"] == tool
        and leads_to in (None, states[index + 1]["state"])
        and args.keys() <= move["args"].keys()
    )


def assert_refused(body, code, move):
    refusal = judge(body)
    assert (refusal.code, refusal.move) == (code, move), refusal.message


@pytest.mark.parametrize(
    ("tool", "leads_to", "kind", "amount", "code"),
    [
        ("select_blind", None, "money", 1, "money_changed"),
        ("discard", None, "money", 5, "money_changed"),
        ("play_hand", None, "money", 5, "money_changed"),
        ("cash_out", None, "money", 1, "money_changed"),
        ("cash_out", None, "money", -1, "money_changed"),
        ("shop_buy", None, "money", 1, "money_changed"),
        ("shop_sell", None, "money", 1, "money_changed"),
        ("shop_reroll", None, "money", 5, "money_changed"),
        ("next_round", None, "ante", 1, "blind_order"),
        ("play_hand", "ROUND_EVAL", "ante", 1, "blind_order"),
        ("cash_out", None, "ante", -1, "blind_order"),
        ("select_blind", None, "round", 1, "blind_order"),
        ("select_blind", None, "target", -1, "wrong_target"),
        ("select_blind", None, "chips", 10, "chips_changed"),
        ("discard", None, "chips", 1, "chips_changed"),
        ("select_blind", None, "hands_left", 1, "hands_left"),
        ("play_hand", None, "hands_left", 1, "hands_left"),
        ("discard", None, "discards_left", 1, "discards_left"),
        ("cash_out", None, "reroll_cost", -1, "wrong_price"),
        ("next_round", None, "gain_joker", 1, "jokers_changed"),
        ("discard", None, "gain_consumable", 1, "consumables_changed"),
        ("cash_out", None, "voucher", 1, "vouchers_changed"),
        ("play_hand", None, "level", 1, "level_changed"),
        ("cash_out", None, "seed", 1, "header_mismatch"),
    ],
)
def test_a_change_without_a_cause(body, tool, leads_to, kind, amount, code):
    move = first(body, tool, leads_to)
    for state in states_of(body)[move + 1 :]:
        EDITS[kind][0](state, amount)
    assert_refused(body, code, move)


@pytest.mark.parametrize("kind", ["money", "ante", "round", "hands_left", "discards_left", "gain_joker", "level"])
def test_a_head_start(body, kind):
    for state in states_of(body):
        EDITS[kind][0](state, 1)
    assert_refused(body, "bad_opening", 0)


def test_a_win_in_one_move(body):
    body["moves"] = body["moves"][:1]
    body["finalState"] |= {"state": "ROUND_EVAL", "ante": 13, "won": True}
    assert_refused(body, "wrong_phase", 0)


@pytest.mark.parametrize(("field", "value"), [("seed", "BENCH09"), ("deck", "BLUE"), ("stake", "GOLD")])
def test_a_header_that_names_another_game(body, field, value):
    body["config"][field] = value
    assert_refused(body, "header_mismatch", None)
    body["runRecord"][field] = value
    assert_refused(body, "header_mismatch", 0)


def test_negative_usage(body):
    body["moves"][3]["tokensOut"] = -1
    assert_refused(body, "bad_number", 3)
    body["runRecord"]["costUsd"] = -0.5
    assert_refused(body, "bad_number", None)


@pytest.mark.parametrize("fake", [card("S_Z"), card("j_joker"), card("S_A", seal="GREEN"), card("S_A", rank="2")])
def test_an_unknown_card(body, fake):
    body["moves"][1]["state"]["hand_cards"][0] = fake
    assert_refused(body, "unknown_item", 0)


def test_a_card_dealt_twice(body):
    hand = body["moves"][1]["state"]["hand_cards"]
    hand[1] = hand[0]
    assert_refused(body, "duplicate_card", 0)


def test_a_held_card_that_vanishes(body):
    move = body["moves"][1]
    held = next(held for index, held in enumerate(move["state"]["hand_cards"]) if index not in move["args"]["cards"])
    after = body["moves"][2]["state"]
    after["hand_cards"] = [other for other in after["hand_cards"] if other["key"] != held["key"]]
    assert_refused(body, "hand_changed", 1)


def test_a_move_after_the_end():
    body = honest_body()
    body["moves"].append({"state": body["finalState"], "tool": "play_hand", "args": {"cards": [0]}})
    assert_refused(body, "after_end", len(body["moves"]) - 1)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"tool": "cash_out"}, "wrong_phase"),
        ({"tool": "set", "args": {"money": 99}}, "bad_action"),
        ({"args": {"cards": [0, 99]}}, "bad_index"),
        ({"args": {"cards": [-1]}}, "bad_index"),
        ({"args": {"cards": []}}, "bad_index"),
        ({"args": {"cards": [0, 1, 2, 3, 4, 5]}}, "bad_index"),
        ({"illegal": "BAD_ARGS - play_hand"}, "refused_move_changed"),
        ({"tool": "no_tool_call", "illegal": "no tool"}, "refused_move_changed"),
    ],
)
def test_a_move_that_cannot_have_been_made(body, change, code):
    move = first(body, "play_hand")
    body["moves"][move] |= change
    assert_refused(body, code, move)


def test_a_blind_that_falls_short(body):
    move = first(body, "play_hand", "ROUND_EVAL")
    body["moves"][move + 1]["state"]["score"]["chips"] = 299
    assert_refused(body, "blind_not_beaten", move)


def test_a_round_that_goes_on_past_its_target(body):
    move = first(body, "play_hand", "SELECTING_HAND")
    state = body["moves"][move + 1]["state"]
    state["score"]["chips"] = state["score"]["target"]
    assert_refused(body, "round_not_over", move)


def test_a_loss_with_hands_left(body):
    move = first(body, "play_hand", "SELECTING_HAND")
    body["finalState"] = body["moves"][move + 1]["state"] | {"state": "GAME_OVER"}
    del body["moves"][move + 1 :]
    assert_refused(body, "early_loss", move)


def test_a_round_cut_out(body):
    start = first(body, "next_round") + 1
    end = next(index for index, move in enumerate(body["moves"]) if index > start and move["tool"] == "select_blind")
    del body["moves"][start:end]
    assert_refused(body, "blind_order", start - 1)


def test_a_skipped_boss(body):
    move = next(i for i, m in enumerate(body["moves"]) if m["tool"] == "select_blind" and m["state"]["round"] == 2)
    body["moves"][move]["tool"] = "skip_blind"
    assert_refused(body, "blind_order", move)


def test_a_thing_priced_at_nothing(body):
    move = first(body, "cash_out")
    body["moves"][move + 1]["state"]["shop"]["packs"][0]["buy_cost"] = 0
    assert_refused(body, "wrong_price", move)


def test_a_joker_that_gains_an_edition(body):
    move = first(body, "next_round")
    while not body["moves"][move]["state"]["jokers"]:
        move += 1
    for state in states_of(body)[move + 1 :]:
        state["jokers"][0]["edition"] = "POLYCHROME"
    assert_refused(body, "jokers_changed", move)


@pytest.mark.parametrize("tool", ["select_blind", "play_hand", "cash_out", "shop_buy", "pack_pick", "shop_sell"])
def test_a_time_out_that_took_effect_is_honest(body, tool):
    body["moves"][first(body, tool)]["illegal"] = "the request timed out"
    verdict = judge(body)
    assert (verdict.tally.illegal_actions, verdict.evidence) == (1, "replayed")


@pytest.mark.parametrize("retried", [False, True])
def test_a_state_in_mid_animation_is_honest(body, retried):
    move = first(body, "play_hand", "ROUND_EVAL")
    glimpse = copy.deepcopy(body["moves"][move]["state"]) | {"state": "HAND_PLAYED"}
    if retried:
        body["moves"].insert(move + 1, {"state": glimpse, "tool": "play_hand", "args": {}, "illegal": "wrong phase"})
    else:
        body["moves"][move + 1]["state"] = glimpse
    verdict = judge(body)
    assert ("unsettled_state" in {flag.code for flag in verdict.flags}) != retried
    assert verdict.evidence == "replayed"
