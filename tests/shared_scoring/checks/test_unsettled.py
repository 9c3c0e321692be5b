"""Unsettled states and refused moves must neither cost an honest game nor shelter a forged one."""

import copy

import pytest

from shared_scoring.actions import Act
from shared_scoring.checks.fold import Fold
from shared_scoring.game import Game, inventory, pools
from shared_scoring.game.view import game_state
from shared_scoring.observe import observe
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import Move
from shared_scoring.verdict import Accepted
from tests.edits import EDITS, card, states_of
from tests.fuzzing import play_random_game
from tests.games import body_of, honest_body, judge, move_of, seen
from tests.shared_data import sweep
from tests.shared_scoring.client import Client, generous_engine
from tests.shared_scoring.replay.test_replay import seed_with


@pytest.mark.parametrize("number", sweep([*range(8), 27, 44, 80, 82, 107, 268, 446, 706], every=3))
def test_whatever_evalatro_records_of_an_honest_game_is_replayed(number):
    with generous_engine():
        verdict = judge(Client(number).play())
    assert isinstance(verdict, Accepted), verdict.message
    assert verdict.difference is None


@pytest.mark.parametrize("number", [1069, 1200], ids=["Cerulean Bell drops a fifth card", "twins face down"])
def test_a_rare_turn_of_a_random_game_passes_the_checks(number):
    assert play_random_game(number)[0].phase == "GAME_OVER"


def with_glimpse():
    """The reply to the first play comes in mid-animation, and the second play is made from it."""
    body = honest_body()
    body["moves"][2]["state"]["state"] = "HAND_PLAYED"
    return body


def test_a_move_from_a_state_in_mid_animation_is_flagged_and_replayed():
    verdict = judge(with_glimpse())
    assert (verdict.evidence, [flag.code for flag in verdict.flags]) == ("replayed", ["unsettled_state"])


@pytest.mark.parametrize("first", [2, 3], ids=["in it", "after it"])
@pytest.mark.parametrize(
    ("kind", "code"),
    [
        ("money", "money_changed"),
        ("round", "blind_order"),
        ("gain_joker", "jokers_changed"),
        ("gain_consumable", "consumables_changed"),
        ("voucher", "vouchers_changed"),
        ("level", "level_changed"),
        ("discards_left", "discards_left"),
    ],
)
def test_nothing_is_gained_under_cover_of_an_animation(first, kind, code):
    body = with_glimpse()
    for state in states_of(body)[first:]:
        EDITS[kind][0](state, 1)
    assert judge(body).code == code


def test_the_round_does_not_fall_in_mid_animation():
    body = with_glimpse()
    body["moves"][2]["state"]["round"] = 0
    assert judge(body).message == "move 2: round: expected 1, seen 0"


def test_no_hand_is_played_for_free_under_cover_of_an_animation():
    body = with_glimpse()
    body["moves"][3]["state"]["hands_left"] += 1
    assert judge(body).code == "hands_left"


def test_the_ante_does_not_rise_under_cover_of_an_animation():
    game = Game("AAAAAAA")
    moves = []
    for act in map(Act, ("skip_blind", "skip_blind", "select_blind")):
        moves.append(move_of(seen(game), act))
        game.apply(act)
    glimpse = seen(game) | {"state": "NEW_ROUND", "ante": 2}
    moves.append(move_of(seen(game), Act("play_hand", cards=(0,))))
    assert judge(body_of(moves, glimpse)).code == "blind_order"


@pytest.mark.parametrize("kind", ["chips", "hand_card"])
def test_a_state_in_mid_animation_shows_nothing_that_the_engine_did_not_reach(kind):
    body = with_glimpse()
    state = body["moves"][2]["state"]
    if kind == "chips":
        state["score"]["chips"] += 1
    else:
        state["hand_cards"] = [card("S_A")] * 8
    assert judge(body).evidence == "consistent"


def test_looking_is_padding_even_while_the_state_flickers():
    body = honest_body(target_ante=1)
    settled = body["moves"][2]["state"]
    flicker = [
        {"state": settled | {"state": phase}, "tool": "get_game_state"} for phase in ("HAND_PLAYED", "NEW_ROUND")
    ]
    body["moves"][2:2] = flicker * 7 + [{"state": settled, "tool": "fly", "illegal": "no"}] * 5
    assert judge(body).held_back


def test_a_last_move_must_be_possible_though_its_result_is_not_shown():
    game = Game("BENCH01", "MAGIC")
    select = move_of(seen(game), Act("select_blind"))
    game.apply(Act("select_blind"))
    fool = move_of(seen(game), Act("use_consumable", consumable=0))  # there is nothing for it to repeat
    verdict = judge(body_of([select, fool], seen(game)) | {"finalState": None})
    assert (verdict.difference.move, verdict.difference.field) == (1, "move")


def test_a_tags_pack_cannot_be_picked_from_for_ever():
    game = Game(seed_with("Charm Tag"))
    skip = move_of(seen(game), Act("skip_blind"))
    game.apply(Act("skip_blind"))
    picks = [move_of(seen(game), Act("pack_pick", skip=True))] * 3
    assert judge(body_of([skip, *picks], seen(game))).move == 3


def test_a_cause_is_not_spent_again_on_every_refused_move():
    game = Game(seed_with("Charm Tag"))
    skip = move_of(seen(game), Act("skip_blind"))
    game.apply(Act("skip_blind"))
    pack = seen(game)
    pack["pack"]["cards"][0] = card("c_judgement")
    moves = [skip, move_of(pack, Act("pack_pick", card=0))]
    moves += [{"state": pack | {"jokers": [card("j_joker")] * n}, "tool": "fly", "illegal": "no"} for n in range(4)]
    assert judge(body_of(moves, moves[-1]["state"])).code == "refused_move_changed"


def test_the_order_of_poker_hands_enters_the_hash_where_a_skips_tag_is_left_out():
    game = Game(seed_with("Economy Tag"))
    skip = move_of(seen(game), Act("skip_blind"))
    game.apply(Act("skip_blind"))
    body = body_of([skip], seen(game))
    for state in states_of(body):
        state["blinds"] = state["blind"]["skip_tag"] = None
    reordered = copy.deepcopy(body)
    reordered["moves"][0]["state"]["poker_hands"].reverse()
    assert judge(body).run_hash != judge(reordered).run_hash


def test_a_play_may_meet_a_hand_that_grew_after_the_reply():
    """Selling Stuntman draws two cards, and the reply comes first."""
    game = Game("AAAAAAA")
    fold = Fold("RED", "WHITE", facts(game))
    inventory.add_joker(game.run, pools.make_joker(game.run, "j_stuntman"))
    fold.state, early = facts(game), []
    game.run.before_late_effect = lambda: early.append(facts(game))
    for index, act in enumerate([Act("select_blind"), Act("shop_sell", joker=0), Act("discard", cards=(7,))]):
        game.apply(act)
        fold.advance(index, Move(**move_of(None, act)), early[0] if act.tool == "shop_sell" else facts(game))
    assert [(flag.code, flag.move) for flag in fold.flags] == [("unsettled_state", 2)]


def facts(game):
    return facts_of([observe(game_state(game.run))])[0]
