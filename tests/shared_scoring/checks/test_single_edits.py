"""Each single edit of an honest game is refused, or is of a kind that the checks leave to the replay.

None stays `replayed`, unless it happens to be one of the real game's irregularities.
"""

from functools import cache
from typing import get_args

import msgspec
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from shared_scoring.checks.findings import Code
from shared_scoring.verdict import Refusal
from tests.edits import EDITS, states_of
from tests.games import judge, long_body
from tests.shared_data import needs_shared, read_bytes, shared_files, sweep

EXAMPLES = len(sweep(range(200)))
PAYING_JOKERS = {"j_business", "j_rough_gem", "j_ticket", "j_todo_list", "j_matador", "j_reserved_parking", "j_mail"}
PAYING_JOKERS |= {"j_faceless", "j_trading", "j_golden", "j_to_the_moon", "j_delayed_grat", "j_rocket", "j_cloud_9"}


def left_to_replay(kind, body, index):
    """Whether the edit of state `index` is of a documented kind."""
    states, moves = states_of(body), body["moves"]
    state, before = states[index], states[max(0, index - 1)]
    led_here = moves[index - 1]["tool"] if index else None
    jokers = {joker["key"] for joker in before["jokers"] + state["jokers"]}
    tagged = any(move["tool"] == "skip_blind" for move in moves[:index])
    special = any(card["seal"] or card["enhancement"] or card.get("hidden") for card in before["hand_cards"])
    between_rounds = state["state"] != "SELECTING_HAND"
    return {
        "chips": led_here == "play_hand",
        "money": tagged or special or jokers & PAYING_JOKERS or led_here == "cash_out",
        "hands_left": between_rounds or jokers & {"j_burglar", "j_troubadour"} or state["blind"]["type"] == "BOSS",
        "discards_left": between_rounds or jokers & {"j_burglar", "j_drunkard", "j_merry_andy"},
        "reroll_cost": tagged
        or any(j["key"] == "j_chaos" for s in states[:index] for j in s["jokers"] + state["jokers"]),
        "hand_card": led_here in ("select_blind", "play_hand", "discard", "use_consumable"),
        "shop_item": led_here in ("cash_out", "shop_reroll", "shop_buy"),
        "lose_joker": led_here in ("select_blind", "play_hand", "discard") or index == len(moves),
        "level": tagged or jokers & {"j_space", "j_burnt"},
    }.get(kind, False)


def is_irregularity(kind, body, index, verdict):
    """Whether the edit happens to give a state that the real game can report too."""
    led_here = body["moves"][index - 1]["tool"]
    if kind == "money" and led_here == "cash_out":
        return any(flag.code == "stale_payout" for flag in verdict.flags)
    return kind in ("discards_left", "reroll_cost") and led_here == "shop_sell"


@cache
def engine_games():
    tracks = [("RED", "WHITE"), ("RED", "WHITE"), ("PLASMA", "GOLD"), ("GHOST", "GREEN"), ("ERRATIC", "BLACK")]
    bodies = (long_body(f"LONG{6 + place}", deck=deck, stake=stake) for place, (deck, stake) in enumerate(tracks))
    return [msgspec.json.encode(body) for body in bodies]


@cache
def real_games():
    return [read_bytes(path) for path in sweep(shared_files("submissions")) if not path.name.startswith("1244479556")]


def check_single_edit(games, data):
    body = msgspec.json.decode(games[data.draw(st.integers(0, len(games) - 1))])
    kind = data.draw(st.sampled_from(sorted(EDITS)))
    edit, fits = EDITS[kind]
    places = [index for index, state in enumerate(states_of(body)) if fits(state)]
    assume(places)
    index = data.draw(st.sampled_from(places))
    honest_score = judge(body).score
    excused = left_to_replay(kind, body, index)
    edit(states_of(body)[index], data.draw(st.sampled_from([1, -1, 7, 1000])))
    verdict = judge(body)
    if isinstance(verdict, Refusal):
        assert verdict.code in get_args(Code)
        assert verdict.move >= index - 1
        assert verdict.expected != verdict.seen
        return
    assert excused or "unconfirmed_rule" in {flag.code for flag in verdict.flags}
    if verdict.evidence == "replayed":
        assert is_irregularity(kind, body, index, verdict)
        assert verdict.score == honest_score


@settings(max_examples=EXAMPLES)
@given(st.data())
def test_a_single_edit_of_a_game_on_the_engine(data):
    check_single_edit(engine_games(), data)


@needs_shared
@settings(max_examples=EXAMPLES)
@given(st.data())
def test_a_single_edit_of_a_real_game(data):
    check_single_edit(real_games(), data)
