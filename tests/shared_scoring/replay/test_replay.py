"""Plausible lies that only the replay catches, and the real game's irregularities that it allows."""

import copy
from itertools import count
from random import Random

import pytest

from shared_scoring.actions import Act
from shared_scoring.catalog.cards import HANDS
from shared_scoring.game import Game, scoring
from shared_scoring.game.pools import draw_tag
from shared_scoring.verdict import Difference
from tests.edits import card, states_of
from tests.games import body_of, honest_body, judge, long_body, move_of, play, seen
from tests.player import sensible_moves


def seed_with(tag):
    return next(seed for seed in map("TAG{}".format, count()) if Game(seed).run.blind_tags[0] == tag)


def test_a_hand_that_scored_one_chip_more():
    body = honest_body()
    chips = body["finalState"]["score"]["chips"]
    body["finalState"]["score"]["chips"] += 1
    verdict = judge(body)
    assert (verdict.evidence, verdict.difference) == ("consistent", Difference(4, "chips", f"{chips + 1}", f"{chips}"))


def test_a_luckier_draw():
    body = honest_body("AAAAAAA")
    body["moves"][1]["state"]["hand_cards"][0] = card("C_A")
    assert judge(body).difference == Difference(0, "hand[0]", "C_A", "D_A")


def test_a_game_moved_to_another_seed():
    body = long_body("LONG6")
    for part in (body["config"], body["runRecord"], *states_of(body)):
        part["seed"] = "BENCH01"
    verdict = judge(body)
    assert (verdict.evidence, verdict.difference.move) == ("consistent", 0)


def test_a_card_passed_off_as_face_down():
    body = honest_body()
    body["moves"][1]["state"]["hand_cards"][0] = {"key": "?", "hidden": True, "sell_cost": 0, "buy_cost": 0}
    assert judge(body).difference.field == "hand[0]"


def test_texts_are_never_compared():
    body = long_body("LONG6")
    for state in states_of(body):
        for thing in (state["blind"], *state["jokers"], *state["hand_cards"]):
            thing["effect"] = "別の言語"
    assert judge(body).evidence == "replayed"


def test_a_client_may_leave_out_the_three_blinds_and_the_secret_hands():
    body = long_body("LONG6")
    for state in states_of(body):
        del state["blinds"]
        state["poker_hands"] = state["poker_hands"][3:]
    assert judge(body).evidence == "replayed"


def test_a_fault_in_the_engine_never_refuses_a_run(monkeypatch):
    body = honest_body()
    monkeypatch.setattr(scoring, "score_hand", lambda *args, **kwargs: 1 / 0)
    verdict = judge(body)
    assert (verdict.evidence, verdict.difference.move, verdict.difference.field) == ("consistent", 1, "engine")


def test_a_win_is_replayed():
    verdict = judge(long_body("LONG6", target_ante=3))
    assert (verdict.outcome, verdict.score, verdict.evidence, verdict.flags) == ("won", 100, "replayed", ())


def test_a_payout_may_be_the_previous_rounds_and_no_other():
    body = long_body("LONG6")
    states = states_of(body)
    cash_outs = [index for index, move in enumerate(body["moves"]) if move["tool"] == "cash_out"]
    paid = [states[index + 1]["money"] - states[index]["money"] for index in cash_outs]
    place = next(place for place in range(1, len(paid)) if paid[place] != paid[place - 1])
    move = cash_outs[place]
    shop = states[move + 1] | {"money": states[move]["money"] + paid[place - 1]}
    verdict = judge(body_of(body["moves"][: move + 1], shop))
    assert (verdict.evidence, [(flag.code, flag.move) for flag in verdict.flags]) == (
        "replayed",
        [("stale_payout", move)],
    )
    shop["money"] = states[move]["money"] + max(paid) + 1
    assert judge(body_of(body["moves"][: move + 1], shop)).code == "money_changed"


def test_a_tags_money_may_arrive_a_move_late_but_must_arrive():
    game, moves = Game(seed_with("Economy Tag")), []
    for act in (Act("skip_blind"), Act("select_blind"), Act("discard", cards=(0,))):
        moves.append(move_of(seen(game), act))
        game.apply(act)
    body = body_of(moves, seen(game))
    states = states_of(body)
    assert [state["money"] for state in states] == [4, 8, 8, 8]
    states[1]["money"] = 4
    assert judge(body).evidence == "replayed"
    states[2]["money"] = states[3]["money"] = 4
    assert judge(body).difference == Difference(2, "money", "4", "8")


def test_a_tags_pack_as_evalatro_records_it():
    """It opens only after the next move is refused, and closing it times out."""
    game = Game(seed_with("Charm Tag"))
    moves = [move_of(seen(game), Act("skip_blind"))]
    early = []
    game.run.before_late_effect = lambda: early.append(seen(game))
    game.apply(Act("skip_blind"))
    moves.append(move_of(early[0], Act("select_blind")) | {"illegal": "balatrobot error: INVALID_STATE"})
    moves.append(move_of(seen(game), Act("pack_pick", skip=True)) | {"illegal": "timed out"})
    game.apply(Act("pack_pick", skip=True))
    moves.append(move_of(seen(game), Act("select_blind")))
    game.apply(Act("select_blind"))
    verdict = judge(body_of(moves, seen(game)))
    assert [move["state"]["state"] for move in moves[1:3]] == ["BLIND_SELECT", "SMODS_BOOSTER_OPENED"]
    assert (verdict.evidence, verdict.flags) == ("replayed", ())


@pytest.fixture(scope="module")
def orbital_game():
    """Played with the poker hands in another order, up to skipping for an Orbital Tag."""
    for seed in map("ORBIT{}".format, count()):
        game, random = Game(seed, hand_order=list(HANDS)[::-1]), Random(0)
        probe = Game(seed).run
        probe.ante = 2
        if draw_tag(probe) != "Orbital Tag":
            continue

        def choose(run, random=random):
            if run.skips:
                return None
            return [Act("skip_blind")] if run.ante == 2 and run.phase == "BLIND_SELECT" else sensible_moves(run, random)

        body = body_of(*play(game, choose))
        if game.run.skips and game.run.orbital_hands[2][0] != "Straight":  # the middle of the order, either way
            return body
    return None


def test_the_order_of_poker_hands_is_followed_and_enters_the_hash_where_it_decides(orbital_game):
    reordered = copy.deepcopy(orbital_game)
    for state in states_of(reordered):
        state["poker_hands"].reverse()
    honest, altered = judge(orbital_game), judge(reordered)
    assert (honest.evidence, altered.evidence) == ("replayed", "consistent")
    assert honest.run_hash != altered.run_hash
