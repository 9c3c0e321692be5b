"""The best selection, set against making every legal play on a copy of the game."""

import pickle
from itertools import combinations
from random import Random

import pytest

from shared_scoring.actions import Act
from shared_scoring.catalog.blinds import BOSSES
from shared_scoring.catalog.cards import FRONTS
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.game import Game
from shared_scoring.game.rng import Streams
from shared_scoring.game.view import game_state
from shared_scoring.review.plays import weigh
from tests.games import make_first_legal
from tests.player import sensible_moves
from tests.shared_scoring.game.tabletop import LAST, Table

ODDS = {"lucky_mult": 5, "lucky_money": 15, "bloodstone": 2, "space": 4, "business": 2, "parking": 2}
MARKS = ("", "", "", "", "+steel", "+glass", "+wild", "+stone", "+mult", "+gold", "+redseal", "+polychrome", "+foil")
FACE_UP_BOSSES = sorted(set(BOSSES) - {"The House", "The Mark", "The Wheel", "Amber Acorn"})


class Undecided(Exception):
    pass


class Scripted(Streams):
    """Gives these rolls to the streams that can change a score, and stops the play at the first one beyond them."""

    def __init__(self, rolls):
        super().__init__("ANY")
        self.rolls = list(rolls)

    def roll(self, name, ways=24):
        if name not in (*ODDS, "misprint", "hook"):
            return super().roll(name)
        if not self.rolls:
            raise Undecided(name, ways)
        return self.rolls.pop(0)

    def pick(self, name, options):
        return options[int(self.roll(name, len(options)) * len(options))]


def expected(saved, places, rolls=()):
    game = pickle.loads(saved)
    game.run.rng = Scripted(rolls)
    try:
        game.apply(Act("play_hand", cards=places))
    except Undecided as fork:
        name, ways = fork.args
        chance = min(1, game.run.luck / ODDS[name]) if name in ODDS else None
        branches = [(0, chance), (LAST, 1 - chance)] if chance else [((n + 0.5) / ways, 1 / ways) for n in range(ways)]
        return sum(share * expected(saved, places, (*rolls, roll)) for roll, share in branches if share)
    return game.last_play.total


def check_against_brute_force(game, random):
    run = game.run
    run.rng = Streams("ANY")
    saved, shown = pickle.dumps(game), game_state(run)
    every = (places for size in range(1, 6) for places in combinations(range(len(run.hand)), size))
    legal = [places for places in every if run.round.forced_card in (None, *(run.hand[place] for place in places))]
    worths, played = {places: expected(saved, places) for places in legal}, random.choice(legal)

    found = weigh(run, played).comparison

    assert found.bounded == ()
    assert found.played.chips == pytest.approx(worths[played])
    assert found.best.chips == pytest.approx(max(worths.values()))
    assert found.best.chips == pytest.approx(worths[found.best_places])
    assert game_state(run) == shown


def odd_table(number, size=6):
    """Any thirty numbers in a row bring in every joker and every boss that hides nothing."""
    random, keys = Random(number), sorted(set(JOKERS) - {"j_misprint"})
    Random(number // 30).shuffle(keys)
    jokers = " ".join(key[2:] for key in keys[number % 30 :: 30])
    boss = FACE_UP_BOSSES[number % len(FACE_UP_BOSSES)]
    table = Table(jokers, boss=boss, deck=random.choice(("RED", "RED", "PLASMA"))).start()
    fronts = random.sample([front.replace("_", "") for front in FRONTS], 26)
    fronts = [front for front in fronts if front[1] in "A23456KQ"]
    table.deal(" ".join(random.choice(fronts) + random.choice(MARKS) for _ in range(size - (boss == "The Hook"))))
    table.run.round.forced_card = random.choice(table.run.hand) if boss == "Cerulean Bell" else None
    return table.set(hands_left=random.randint(1, 2), money=random.randint(0, 20))


@pytest.mark.parametrize("number", range(30))
def test_odd_jokers_and_bosses(number):
    check_against_brute_force(odd_table(number).game, Random(number))


@pytest.mark.parametrize("seed", ["REVIEW1", "REVIEW2", "REVIEW3"])
def test_seeded_games(seed):
    game, random, checked = Game(seed), Random(seed), 0
    while game.run.phase != "GAME_OVER" and checked < 2:
        run = game.run
        if run.phase == "SELECTING_HAND" and run.round_number > checked + 1:
            check_against_brute_force(pickle.loads(pickle.dumps(game)), random)
            checked += 1
        make_first_legal(game, sensible_moves(run, random))
    assert checked


@pytest.mark.parametrize(
    ("jokers", "cards", "setting"),
    [
        ("misprint duo", "SK HK D3", {}),
        ("misprint", "SK HK D3", {"deck": "PLASMA"}),
        ("bloodstone oops", "HK HQ SK", {}),
        ("blueprint bloodstone", "HK H2 SK D2", {}),
        ("space", "SK HK D3 C3", {}),
        ("lucky_cat", "S2+lucky H2 SA", {}),
        ("business reserved_parking bull", "SK HK DQ C3", {}),
        ("baron", "SK HK D3 C3 S2+steel", {"boss": "The Hook"}),
        ("hit_the_road green_joker", "SJ HJ D3 C4", {"boss": "The Hook"}),
        ("blackboard raised_fist", "SA HA D3 C4 H9 S9", {}),
        ("half", "SK HK DK C3 D3", {}),
        ("square", "SK HK D9 C3 D2", {}),
        ("dna hologram", "SK H7 D3", {}),
        ("", "SK HK D9 C3 D2", {"boss": "The Psychic"}),
        ("bull", "SK HK D9 C3", {"boss": "The Tooth"}),
        ("hiker vampire midas_mask dna", "SK+mult HK D3+steel C3", {}),
    ],
)
def test_chance_and_cards_left_in_hand(jokers, cards, setting):
    check_against_brute_force(Table(jokers, **setting).deal(cards).game, Random(0))


def test_a_joker_that_the_hook_uses_up_is_there_for_the_next_selection():
    table = Table("ramen abstract", boss="The Hook").deal("SK HK D3 C4")
    table.run.jokers[0].factor = 1.015
    check_against_brute_force(table.game, Random(0))
