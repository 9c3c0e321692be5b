import pickle
from copy import deepcopy
from random import Random

import pytest

from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.game import Game
from shared_scoring.game.boss import NO_BOSS
from shared_scoring.game.view import game_state
from shared_scoring.phases import RESTING
from tests.fuzzing import rig
from tests.games import make_first_legal
from tests.player import random_moves
from tests.shared_scoring.game.tabletop import Table


def phases_of_a_copied_game(number, keyed):
    """One game is never copied. The other is a copy of a copy, made afresh before every move."""
    seed = f"{number:064x}" if keyed else f"COPY{number}"
    deck, stake = list(DECKS)[number % len(DECKS)], list(STAKES)[number % len(STAKES)]
    plain, copied = (Game(seed, deck, stake, keyed=keyed, explain=True) for _ in range(2))
    randoms = Random(number), Random(number)
    while plain.run.phase != "GAME_OVER":
        original, copied = copied, copied.copy()
        before = game_state(original.run)
        for game, random in zip((plain, copied), randoms, strict=True):
            rig(game.run, random, last_ante=6)
            make_first_legal(game, random_moves(game.run, random))
        assert game_state(copied.run) == game_state(plain.run)
        assert game_state(original.run) == before
        yield copied.copy().run.phase


@pytest.mark.parametrize("keyed", [False, True])
def test_a_copy_plays_on_as_its_original_would_in_every_phase(keyed):
    assert {phase for number in range(2) for phase in phases_of_a_copied_game(number, keyed)} == RESTING


def test_every_joker_is_copied_with_what_it_has_stored():
    keys = [key.removeprefix("j_") for key in JOKERS]
    for first in range(0, len(keys), 5):
        table = (
            Table(" ".join(["blueprint", *keys[first : first + 5]]))
            .start()
            .set(discards_left=2)
            .discard()
            .play("SK HK S6")
        )
        copied = Table()
        copied.game = pickle.loads(pickle.dumps(table.game))
        copied.run = copied.game.run
        for each in (table, copied):
            each.play("SK HK S8").set(hands_left=2).shop().do("next_round").select()
        assert game_state(copied.run) == game_state(table.run)


@pytest.mark.parametrize("copy", [Game.copy, deepcopy])
def test_the_absence_of_a_boss_survives_a_copy(copy):
    assert copy(Game("A")).run.boss is NO_BOSS
