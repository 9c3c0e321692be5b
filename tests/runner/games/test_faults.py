"""balatrobot's known faults. Each move must reach the game once, and give the engine's settled state."""

from itertools import count

import pytest

from runner.faults import GameFault, ModelFault
from runner.table import Table
from shared_scoring.actions import Act, game_call
from tests.runner.games.faulty import Faulty, StalePayer

PLAY = Act("play_hand", cards=(0,))
SKIP_PACK = Act("pack_pick", skip=True)


@pytest.fixture(params=[False, True], ids=["real", "calling itself practice"])
def game(request):
    return Faulty(practice=request.param)


@pytest.fixture
def link(game):
    with game.linked(settle=12, poll=1) as link:
        yield link


def seed_with_tag(name):
    def first_tag(seed):
        return Table().call("start", {"seed": seed, "deck": "RED", "stake": "WHITE"})["blinds"]["small"]["tag_name"]

    return next(seed for seed in (f"T{number}" for number in count()) if first_tag(seed) == name)


def arrange(game, link, phase, *calls):
    """Reach a phase, and make further calls, behind the link's back."""
    link.start("FAULT1", "RED", "WHITE")
    route = [("select", {}), ("set", {"chips": 1000, "money": 100}), ("play", {"cards": [0]}), ("cash_out", {})]
    for call in (*route[: {"blinds": 0, "hand": 1, "eval": 3, "shop": 4}[phase]], *calls):
        game.table.call(*call)
    return link.state()


def stock_pack(game, link, key):
    arrange(game, link, "shop", ("buy", {"pack": 0}), ("pack", {"skip": True}), ("add", {"key": key}))
    return game.table._playing.game.run


def made_once(game, link, act):
    before, sent = game.truth(), len(game.received)
    state = link.act(act)
    assert game.received[sent:] == [game_call(act)]
    assert state == game.truth() != before
    assert not game.outwaited
    return state


def test_closing_a_tags_pack_never_answers(game, link):
    link.start(seed_with_tag("Charm Tag"), "RED", "WHITE")
    link.act(Act("skip_blind"))
    game.hang("pack", lag=3)
    assert made_once(game, link, SKIP_PACK)["state"] == "BLIND_SELECT"
    assert link.needs_restart


def test_selling_a_charged_invisible_joker_never_answers(game, link):
    arrange(game, link, "shop", ("add", {"key": "j_invisible"}), ("add", {"key": "j_joker"}))
    game.table._playing.game.run.jokers[0].rounds = 2
    game.hang("sell")
    state = made_once(game, link, Act("shop_sell", joker=0))
    assert [card["key"] for card in state["jokers"]["cards"]] == ["j_joker", "j_joker"]
    assert link.needs_restart


def test_black_hole_first_in_a_pack_never_answers(game, link):
    run = stock_pack(game, link, "p_celestial_normal_1")

    def open_with_black_hole(method, params):
        game.answer(method, params)
        run.pack.cards[0].key = "c_black_hole"

    game.once("buy", open_with_black_hole)
    made_once(game, link, Act("shop_buy", pack=1))
    assert link.needs_restart
    game.hang("pack")
    assert made_once(game, link, Act("pack_pick", card=0))["state"] == "SHOP"


def test_a_celestial_pack_that_is_only_slow_needs_no_restart(game, link):
    stock_pack(game, link, "p_celestial_normal_1")
    game.hang("buy", lag=2)
    made_once(game, link, Act("shop_buy", pack=1))
    assert not link.needs_restart


def test_a_pack_that_cannot_deal_a_full_hand_never_answers(game, link):
    del stock_pack(game, link, "p_arcana_normal_1").pile[3:]
    game.hang("buy")
    assert len(made_once(game, link, Act("shop_buy", pack=1))["hand"]["cards"]) == 3
    assert link.needs_restart


def test_an_unforeseen_hang_after_the_move_was_made(game):
    with game.linked(reply=0.1) as link:
        arrange(game, link, "hand")
        game.hang("play", lag=5)
        made_once(game, link, PLAY)


def test_a_hang_with_nothing_done_is_the_games_fault(game):
    with game.linked(reply=0.1, settle=3) as link:
        arrange(game, link, "hand")
        game.hang("play", acts=False)
        with pytest.raises(GameFault, match="no sign of it after `play`, to which no reply came"):
            link.act(PLAY)
    assert game.count("play") == 1
    assert link.needs_restart


def test_a_start_that_never_answers(game):
    with game.linked(reply=0.1) as link:
        game.hang("start", lag=2)
        assert link.start("A", "RED", "WHITE") == game.truth()
    assert game.count("start") == 1


def test_a_tags_pack_opens_long_after_the_skip_is_answered(game, link):
    link.start(seed_with_tag("Charm Tag"), "RED", "WHITE")
    game.answer_early("skip", lambda before, after: before | {"blinds": after["blinds"]}, 4)
    assert made_once(game, link, Act("skip_blind"))["state"] == "SMODS_BOOSTER_OPENED"


def test_a_late_reply_answers_cash_out_with_an_empty_shop(game, link):
    arrange(game, link, "eval")
    game.answer_early("cash_out", lambda before, after: before | {"state": "SHOP"}, 4)
    assert made_once(game, link, Act("cash_out"))["shop"]["cards"]


def test_a_late_reply_answers_a_move_that_has_not_begun(game, link):
    arrange(game, link, "hand")
    game.answer_early("play", lambda before, after: before, 4)
    made_once(game, link, PLAY)


def test_a_late_reply_answers_health(game):
    game.once("health", lambda method, params: game.truth())
    with game.linked() as link:
        assert (link.kind == "practice") == game.practice


def test_a_reply_in_mid_animation(game, link):
    arrange(game, link, "hand")
    game.answer_early("play", lambda before, after: after | {"state": "DRAW_TO_HAND"}, 9)
    made_once(game, link, PLAY)


@pytest.mark.parametrize(("practice", "seconds"), [(False, 0.8), (True, 0)])
def test_a_sales_effects_follow_its_reply(practice, seconds):
    game = Faulty(practice=practice)
    with game.linked() as link:
        arrange(game, link, "hand", ("add", {"key": "j_juggler"}))
        game.answer_early("sell", lambda before, after: after | {"money": before["money"]}, seconds)
        made_once(game, link, Act("shop_sell", joker=0))


@pytest.mark.parametrize(
    ("ante", "tally", "pace", "stale"),
    [(1, 2, {}, 0), (8, 8, {}, 0), (1, 2, {"tally": 0}, 1), (8, 8, {"tally_won": 3}, 1)],
)
def test_the_payout_is_stale_unless_the_tally_is_awaited(ante, tally, pace, stale):
    game = StalePayer(tally)
    with game.linked(**pace) as link:
        arrange(game, link, "eval")
        link.act(Act("cash_out"))
        for call in [("next_round",), ("select",), ("set", {"chips": 10**6}), game_call(PLAY), ("cash_out",)]:
            game.table.call(*call)
        for call in [("next_round",), ("select",), ("set", {"chips": 10**7, "ante": ante})]:
            game.table.call(*call)
        assert link.act(PLAY)["won"] == (ante == 8)
        made_once(game, link, Act("cash_out"))
    assert game.stale_payouts == stale


def test_time_that_the_player_spends_thinking_counts_towards_the_tally():
    game = Faulty()
    with game.linked(tally=100) as link:
        arrange(game, link, "eval")
        game.clock.now += 100
        link.act(Act("cash_out"))
    assert game.clock.now < 110


def test_an_error_that_repeats_is_charged_once(game, link):
    arrange(game, link, "shop", ("buy", {"pack": 0}))
    game.repeat_error("pack", "BAD_REQUEST", "Target out of range", times=3)
    with pytest.raises(ModelFault, match="Target out of range"):
        link.act(Act("pack_pick", card=0, targets=(40,)))
    game.fail("pack", "BAD_REQUEST", "Target out of range", acts=True, lag=4)
    made_once(game, link, SKIP_PACK)
    game.fail("next_round", "BAD_REQUEST", "Target out of range")
    with pytest.raises(GameFault, match="an earlier error answered"):
        link.act(Act("next_round"))


def test_a_refusal_of_a_move_that_was_made_is_not_believed(game, link):
    arrange(game, link, "hand")
    game.fail("play", "NOT_ALLOWED", "someone else's error", acts=True)
    made_once(game, link, PLAY)
    assert link.needs_restart


def test_a_refusal_after_the_game_moved_by_itself_is_not_the_models_fault(game, link):
    arrange(game, link, "blinds")
    game.table.call("select")
    with pytest.raises(GameFault, match="changed between moves"):
        link.act(Act("skip_blind"))


def test_a_lua_error(game, link):
    arrange(game, link, "hand")
    game.fail("play", "INTERNAL_ERROR", "attempt to index a nil value")
    with pytest.raises(GameFault, match="INTERNAL_ERROR: attempt to index"):
        link.act(PLAY)
    assert game.count("play") == 1


def test_infinity_in_the_state_silences_every_call(game):
    with game.linked(reply=0.1, read=0.3, settle=0.1) as link:
        arrange(game, link, "hand")
        game.once("play", lambda method, params: setattr(game, "answer", lambda method, params: None))
        with pytest.raises(GameFault, match="stopped answering `gamestate`"):
            link.act(PLAY)
    assert game.count("play") == 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda game: {"state": "SHOP"}, "cannot be understood"),
        (lambda game: game.table.call("menu"), "main menu"),
        (lambda game: game.show(game.truth() | {"state": "TUTORIAL"}, 1e9) or game.truth(), "It is in TUTORIAL"),
    ],
)
def test_a_game_that_cannot_be_followed(game, fault, message):
    with game.linked(settle=2) as link:
        arrange(game, link, "hand")
        game.once("play", lambda method, params: fault(game))
        with pytest.raises(GameFault, match=message):
            link.act(PLAY)


def test_a_game_that_vanishes(game):
    with game.linked() as link:
        arrange(game, link, "hand")
    with pytest.raises(GameFault, match="no longer listening"):
        link.act(PLAY)


def test_a_game_that_starts_on_another_seed(game, link):
    game.once("start", lambda method, params: game.answer(method, params | {"seed": "OTHER"}))
    with pytest.raises(GameFault, match="the seed 'OTHER', not 'MINE'"):
        link.start("MINE", "RED", "WHITE")
