"""A state read from the run is the one that is observed in balatrobot's report of it, to the byte."""

from random import Random

import pytest
from msgspec.json import encode

from shared_scoring.actions import Act
from shared_scoring.catalog.cards import HANDS
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.game import Game, inventory, pools
from shared_scoring.game.cards import Booster, Item, PlayingCard
from shared_scoring.game.view import game_state
from shared_scoring.observe import deck_of, observe
from shared_scoring.referee import engine_states
from shared_scoring.referee.engine_states import deck_of_run, observe_run
from tests.fuzzing import rig
from tests.games import make_first_legal
from tests.player import random_moves


def same_state(run):
    raw = game_state(run)
    state = observe_run(run, deck_of_run(run))
    assert encode(state) == encode(observe(raw, deck_of(raw)))
    return state


@pytest.mark.parametrize("number", range(len(DECKS)))
def test_in_random_games_on_every_deck(number):
    random = Random(number)
    order = random.sample(list(HANDS), len(HANDS))
    game = Game(f"SEEN{number}", list(DECKS)[number], list(STAKES)[number % len(STAKES)], order)
    while same_state(game.run).legal_actions:
        rig(game.run, random, last_ante=8)
        make_first_legal(game, random_moves(game.run, random))


MARKS = {"edition": "FOIL", "debuffed": True, "face_down": True, "free": True, "value_gained": 3}
ON_JOKERS = {"eternal": True, "rental": True, "perishable": 2, "priced_as_new": True}
ON_CARDS = {"enhancement": "LUCKY", "seal": "RED", "extra_chips": 5, "played_this_ante": True}


def test_no_mark_is_lost_to_a_card_that_was_kept():
    game = Game("MARKS")
    run = game.run
    inventory.add_joker(run, pools.make_joker(run, "j_joker"))
    game.apply(Act("select_blind"))
    for item, marks in ((run.jokers[0], MARKS | ON_JOKERS), (run.hand[0], MARKS | ON_CARDS)):
        for name, value in sorted(marks.items(), key=lambda mark: mark[0] == "face_down"):
            same_state(run)
            setattr(item, name, value)
    same_state(run)
    run.round.forced_card = run.hand[1]
    assert same_state(run).hand_cards[1].forced


def test_every_mark_that_a_card_can_have_is_tried_above():
    kinds = (Item, Booster, PlayingCard)
    marks = {name for kind in kinds for name, value in vars(kind).items() if isinstance(value, int | None)}
    assert {name for name in marks if name[0] != "_"} <= {*MARKS, *ON_JOKERS, *ON_CARDS, "artwork"}


def test_what_is_kept_is_bounded(monkeypatch):
    monkeypatch.setattr(engine_states, "_MOST_KEPT", 3)
    kept = {}
    monkeypatch.setattr(engine_states, "_cards_kept", lambda *terms: kept)
    game = Game("BOUND")
    game.apply(Act("select_blind"))
    same_state(game.run)
    assert 0 < len(kept) <= 3


def test_an_edit_of_one_state_reaches_no_other():
    run = Game("EDITS", "ZODIAC").run
    observe_run(run).used_vouchers.clear()
    assert len(same_state(run).used_vouchers) == 3
