"""Seeded random games in which the engine and the checks test each other.

The games are rigged between moves, where the checks cannot see it: the purse is topped up, rare things are put on
sale, and a hand is given the chips it lacks. So they meet rare jokers and go past ante 12.

    python -m tests.fuzzing 5000
"""

import sys
from collections import Counter
from random import Random

from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.checks.fold import Fold
from shared_scoring.game import Game, pools
from shared_scoring.game.view import game_state
from shared_scoring.observe import observe
from shared_scoring.replay.compare import differing_fields, run_facts
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import Move
from tests.games import make_first_legal, move_of
from tests.player import random_moves

UNCOMMON_THINGS = [key for key, card in CONSUMABLES.items() if card.set != "PLANET"] + list(JOKERS) * 2


def rig(run, random, last_ante):
    """Returns whether it changed anything."""
    if run.phase == "SHOP" and run.shop.cards and not run.tags and random.random() < 0.5:
        run.money += random.choice([0, 0, 10])
        pools.release(run, run.shop.cards[0])
        key = random.choice(UNCOMMON_THINGS)
        run.shop.cards[0] = (pools.make_joker if key in JOKERS else pools.make_consumable)(run, key)
        return True
    if run.phase == "SELECTING_HAND" and run.ante <= last_ante and run.round.hands_left == 1:
        rescued = "j_mr_bones" in run.working and random.random() < 0.5
        run.round.chips = max(run.round.chips, run.target // 3 if rescued else run.target - 1)
        return True
    return False


def play_random_game(number):
    """Raises if the engine crashes or a check objects. Returns the run and its number of moves."""
    random = Random(number)
    deck, stake = list(DECKS)[number % len(DECKS)], list(STAKES)[number % len(STAKES)]
    game = Game(f"FUZZ{number}", deck, stake)
    run, last_ante = game.run, random.choice([3, 5, 8, 13])
    state = observe(game_state(run))
    fold = Fold(deck, stake, facts_of([state])[0])
    for index in range(2000):
        if run.phase == "GAME_OVER":
            break
        if rig(run, random, last_ante):
            fold.state = facts_of([observe(game_state(run))])[0]
        act = make_first_legal(game, random_moves(run, random))
        move, state = Move(**move_of(state, act)), observe(game_state(run))
        after = facts_of([state])[0]
        try:
            assert not differing_fields(after, run_facts(run))
            fold.advance(index, move, after)
            assert not fold.flags, fold.flags
        except Exception as error:
            error.add_note(f"game {number}, move {index}: {act} from {fold.state}")
            raise
    return run, index


if __name__ == "__main__":
    totals = Counter()
    for number in range(int(sys.argv[1])):
        try:
            run, moves = play_random_game(number)
        except Exception as error:
            print(f"game {number}: {error!r}", *getattr(error, "__notes__", ()), flush=True)
            totals.update(games=1, failed=1)
        else:
            totals.update(games=1, moves=moves, past_ante_12=run.ante > 12)
    print(dict(totals))
    sys.exit(totals["failed"] > 0)
