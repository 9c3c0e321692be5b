"""Nothing that a hosted game tells its player depends on what is hidden.

Twins are two games that differ only in hidden things. Every move must be refused by both in the same words, or by
neither. What a legal move then does may differ: that is the game.
"""

from copy import deepcopy
from random import Random

import pytest

from shared_scoring.actions import ACTIONS
from shared_scoring.catalog.blinds import BOSS_STAGE, BOSSES
from shared_scoring.catalog.cards import FACE_RANKS, RANKS
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.game import Game, deck, inventory, pools
from shared_scoring.game.rng import KeyedStreams
from shared_scoring.referee.engine import EngineReferee
from shared_scoring.referee.turn import Decision
from tests.keyed_games import keyed_seed

HIDING = ("Amber Acorn", "The House", "The Mark", "The Wheel", "The Fish")
PRYING = ("c_wheel_of_fortune", "c_hex", "c_ectoplasm", "c_ankh", "c_aura", "c_death", "c_temperance")


def dealt(boss, random, keyed=True):
    game = Game(keyed_seed(random.random()), keyed=keyed)
    run = game.run
    run.stage, run.blinds[BOSS_STAGE] = BOSS_STAGE, BOSSES[boss]
    for key in random.sample(sorted(JOKERS.keys() - {"j_chicot"}), 3):
        joker = pools.make_joker(run, key)
        joker.eternal, joker.edition = random.random() < 0.3, random.choice([None, "FOIL", "HOLO"])
        inventory.add_joker(run, joker)
    run.consumables += [pools.make_consumable(run, random.choice(keys)) for keys in (PRYING, sorted(CONSUMABLES))]
    for card in run.cards:
        card.edition = random.choice([None, "FOIL"])
        deck.enhance(run, card, random.choice([None, None, "GLASS", "STONE"]))
    seat = EngineReferee(game)
    seat.move("select_blind", {})
    if boss == "The Fish":
        run.target = 1e12
        seat.move("play_hand", {"cards": [0, 1, 2]})
    return game


def twin_of(game, random):
    """Another seed, pile and order of face-down jokers, and other faces on what is face down or under stone."""
    twin = deepcopy(game)
    run = twin.run
    run.rng = KeyedStreams(keyed_seed(random.random()))
    random.shuffle(run.pile)
    for place, card in enumerate(run.hand):
        if card.face_down:
            run.hand[place], run.pile[place] = run.pile[place], card
            run.hand[place].face_down = True
    for card in run.cards:
        if card.enhancement == "STONE":
            card.change(random.choice("SHCD"), random.choice(RANKS), "STONE")
    if all(joker.face_down for joker in run.jokers):
        random.shuffle(run.jokers)
        for joker in run.jokers:  # as The Wheel of Fortune may have, unseen
            joker.edition = joker.edition or "FOIL"
    return twin


def probes(state, random):
    yield from (Decision(tool=tool, args={}) for tool in ACTIONS if tool not in state.legal_actions)
    yield from (Decision(tool="shop_sell", args={"joker": index}) for index in range(len(state.jokers) + 1))
    for size in (0, 1, 2):
        cards = random.sample(range(len(state.hand_cards)), size)
        yield Decision(tool=random.choice(["play_hand", "discard"]), args={"cards": cards})
        yield from (Decision(tool="use_consumable", args={"consumable": index, "cards": cards}) for index in (0, 1))


def told(game, decisions):
    """The state, and the refusal of each move from it. A refusal changes nothing, so only a legal move needs a copy."""
    seat = EngineReferee(deepcopy(game))
    answers = [seat.state]
    for decision in decisions:
        answers.append(seat.attempt(decision))
        if not answers[-1]:
            seat = EngineReferee(deepcopy(game))
    return answers


@pytest.mark.parametrize("boss", [*HIDING, *HIDING[:1] * 5])
def test_twins_are_told_the_same(boss, request):
    random = Random(request.node.name)
    game = dealt(boss, random)
    decisions = list(probes(EngineReferee(game).state, random))
    assert told(game, decisions) == told(twin_of(game, random), decisions)


@pytest.mark.parametrize(("keyed", "refusals"), [(False, 1), (True, 3)])
def test_only_a_hosted_game_hides_which_joker_is_eternal(keyed, refusals):
    game = dealt("Amber Acorn", Random(1), keyed)
    for place, joker in enumerate(game.run.jokers):
        joker.eternal = place == 1
    _, *answers = told(game, [Decision(tool="shop_sell", args={"joker": index}) for index in range(3)])
    assert sum(map(bool, answers)) == refusals


@pytest.mark.parametrize("boss", HIDING[1:])
@pytest.mark.parametrize("number", range(5))
def test_the_order_of_a_hand_tells_nothing_of_hidden_faces(boss, number):
    random = Random(number)
    run = dealt(boss, random).run
    before = list(run.hand)
    for card in run.hand:
        if card.face_down or card.enhancement == "STONE":
            card.change(random.choice("SHCD"), random.choice(sorted(FACE_RANKS)), card.enhancement)
    deck.sort_hand(run)
    assert run.hand == before
