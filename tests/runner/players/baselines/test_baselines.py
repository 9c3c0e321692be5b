import hashlib
from functools import cache

import pytest
from msgspec.structs import replace

from runner.players.baselines import BASELINES
from shared_scoring.actions import Act, parse_act
from shared_scoring.baselines.estimate import plain_card
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.decks import DECKS
from shared_scoring.game import Game
from shared_scoring.game.view import game_state
from shared_scoring.observe import deck_of, observe
from shared_scoring.referee.turn import Turn
from shared_scoring.transcript.schema import Card, Pack, Shop


def decide(name, state, **more):
    return BASELINES[name]().decide(Turn(state=state, target_ante=12, **more))


def assert_allowed(game, state, act):
    """What the engine lets pass, as balatrobot does, though the game's own buttons would not."""
    assert act.tool in state.legal_actions
    for indices in (act.cards, act.targets):
        assert len(set(indices)) == len(indices)
    if act.tool in ("play_hand", "discard"):
        assert all(card.index in act.cards for card in state.hand_cards if card.forced)
    if act.joker is not None:
        assert not state.jokers[act.joker].eternal
    if act.tool == "use_consumable":
        assert state.consumables[act.consumable].key != "c_aura"
    if act.card is not None:
        card = (game.run.pack or game.run.shop).cards[act.card]
        if card.key.startswith("j_"):
            assert game.run.joker_room > 0
        elif game.run.pack and card.key in CONSUMABLES:
            game._require_usable(card, game._targets(card, act.targets), from_slot=False)


@cache
def played(name, seed, deck="RED", stake="WHITE"):
    """Each state with its decision. An illegal move raises."""
    game, moves = Game(seed, deck, stake), []
    deck_cards = deck_of(game_state(game.run))
    while game.run.phase != "GAME_OVER" and game.run.ante <= 12:
        state = observe(game_state(game.run), deck_cards)
        decision = decide(name, state)
        act = parse_act(decision.tool, decision.args)
        assert_allowed(game, state, act)
        game.apply(act)
        moves.append((state, decision))
        assert len(moves) < 2_000
    return moves


def holding(keys, **changes):
    game = Game("BENCH01")
    game.apply(Act("select_blind"))
    hand = tuple(plain_card(key, index) for index, key in enumerate(keys.split()))
    return replace(observe(game_state(game.run)), hand_cards=hand, **changes)


def item(key, index=0, **more):
    return Card(index=index, key=key, sell_cost=1, buy_cost=2, **more)


@pytest.mark.parametrize("name", BASELINES)
@pytest.mark.parametrize("deck", DECKS)
def test_a_whole_game_is_legal_and_free(name, deck):
    moves = played(name, "LEGAL1", deck, "GOLD" if len(deck) % 2 else "WHITE")
    assert {(decision.tokens_in, decision.tokens_out, decision.cost_usd) for _, decision in moves} == {(0, 0, 0)}


@pytest.mark.parametrize("name", BASELINES)
def test_a_decision_depends_on_neither_the_seed_nor_the_past(name):
    player = BASELINES[name]()
    assert player.model.model_id == f"baseline/{name}"
    for state, decision in reversed(played(name, "BENCH01")):
        assert player.decide(Turn(state=replace(state, seed="OTHER"), target_ante=12)) == decision


def test_greedy_uses_the_whole_game_and_gets_several_antes_in():
    games = [played("greedy", f"BENCH0{number}") for number in range(1, 5)]
    assert sum(game[-1][0].ante for game in games) >= 4 * len(games)
    tools = {decision.tool for game in games for _, decision in game}
    assert tools >= {"discard", "shop_buy", "shop_sell", "pack_pick", "use_consumable", "rearrange_jokers"}


@pytest.mark.parametrize(
    ("hand", "cards"),
    [
        ("S_A H_K H_9 C_9 H_7 H_4 D_3 H_2", [1, 2, 4, 5, 7]),
        ("S_A H_K C_9 D_9 H_5 C_4 D_3 S_2", [0, 4, 5, 6, 7]),
        ("S_K H_K C_9 D_9 H_9 C_4 D_4 S_2", [0, 1, 2, 3, 4]),
        ("S_A H_Q C_9 D_7 H_5", [0]),
    ],
)
def test_naive_plays_its_best_hand(hand, cards):
    assert decide("naive", holding(hand)).args == {"cards": cards}


@pytest.mark.parametrize("name", BASELINES)
@pytest.mark.parametrize("last_error", [None, "refused"])
@pytest.mark.parametrize("hand", ["H_A H_K H_9 H_7 H_4 C_3 D_2", "H_A H_K H_9 H_7 C_4 C_3 D_2"])
def test_a_forced_card_is_always_chosen(name, last_error, hand):
    state = holding(hand)
    state = replace(state, hand_cards=(*state.hand_cards, item("?", 7, hidden=True, forced=True)))
    assert 7 in decide(name, state, last_error=last_error).args["cards"]


def test_after_an_error_it_moves_on():
    leaving = {"select_blind", "play_hand", "cash_out", "next_round", "pack_pick"}
    for state, _ in played("greedy", "BENCH01"):
        decision = decide("greedy", state, last_error="refused")
        assert decision.tool in leaving.intersection(state.legal_actions)
        assert "card" not in decision.args


def test_a_full_row_of_eternal_jokers_takes_nothing_more():
    row = tuple(item("j_egg", index, eternal=True) for index in range(5))
    offers = (item("j_cavendish", edition="NEGATIVE"), item("c_soul", 1), item("c_judgement", 2))
    state = holding("", jokers=row, money=4)
    shop = replace(state, shop=Shop(offers), legal_actions=("shop_buy", "shop_sell", "next_round"))
    assert decide("greedy", shop).tool == "next_round"
    assert decide("greedy", replace(state, pack=Pack(offers), legal_actions=("pack_pick",))).args == {"skip": True}


@pytest.mark.parametrize(("name", "digest"), [("naive", "17033becdb83"), ("greedy", "26656295a690")])
def test_a_baseline_plays_as_in_earlier_releases(name, digest):
    """Its games of every release are one entry, so one that plays otherwise needs another name."""
    moves = [(move.tool, move.args) for seed in ("BENCH01", "BENCH02") for _, move in played(name, seed)]
    assert hashlib.sha256(repr(moves).encode()).hexdigest()[:12] == digest
