"""The mask is set against the referee, by making each move on a copy of the game."""

from random import Random

import pytest

from runner import GameClient, ModelFault
from runner.gym.moves import MOVES, legal_moves
from runner.gym.observations import CODES, observation_of, observation_space
from shared_scoring.actions import ACTIONS, parse_act
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.game import Game
from shared_scoring.recall.in_view import can_pay
from shared_scoring.referee.engine import EngineReferee
from shared_scoring.referee.turn import Decision, Turn
from tests.fuzzing import rig
from tests.games import make_first_legal
from tests.player import random_moves
from tests.shared_scoring.game.tabletop import Table

SPACE = observation_space()
WITHOUT_CARDS = [number for number, move in enumerate(MOVES) if not move.cards]


def seat_at(game):
    seat = EngineReferee(game.copy())
    seat._last_consumable = game.run.last_consumable
    return seat


def check_mask(game, random, sample):
    """Tries every move without cards, and a sample of those on each side of the mask. Returns the legal moves."""
    seat = seat_at(game)
    state = seat.state
    mask = legal_moves(state, lambda move: seat.admits(**move) and can_pay(state, parse_act(**move)))
    held = {"", *(card.key for card in (*state.consumables, *(state.pack.cards if state.pack else ())))}
    near = [number for number, move in enumerate(MOVES) if move.cards and move.key in held]
    sides = [[number for number in near if mask[number] == side] for side in (0, 1)]
    some = [
        *random.sample(sides[0], min(len(sides[0]), 10 * sample)),
        *random.sample(sides[1], min(len(sides[1]), sample)),
        *random.sample(range(len(MOVES)), sample),
    ]
    for number in WITHOUT_CARDS + some:
        refusal = seat.attempt(Decision(**MOVES[number].action(state)))
        assert mask[number] == (refusal is None), (MOVES[number], refusal)
        seat = seat if refusal else seat_at(game)
    assert observation_of(Turn(state=state, target_ante=12)) in SPACE
    return [move for move, legal in zip(MOVES, mask, strict=True) if legal]


def check_random_game(number, share):
    random = Random(number)
    game = Game(f"MASK{number}", list(DECKS)[number % len(DECKS)], list(STAKES)[number % len(STAKES)])
    while game.run.phase != "GAME_OVER":
        rig(game.run, random, last_ante=8)
        if random.random() < share:
            yield from check_mask(game, random, 4)
        make_first_legal(game, random_moves(game.run, random))


def test_the_mask_is_exact_in_random_games_and_reaches_every_kind_of_move():
    legal = {move for number in range(4) for move in check_random_game(number, 0.08)}
    legal.update(*(check_mask(position().game, Random(0), 0) for position in ODD_POSITIONS.values()))
    assert {move.tool for move in legal} == set(ACTIONS)


def aura_in_a_pack():
    table = Table().hold("aura").shop().open("spectral_mega")
    table.run.pack.cards[0], table.run.hand[1].edition = table.run.consumables.pop(), "FOIL"
    return table


def forced_out_of_reach():
    table = Table("turtle_bean juggler", boss="Cerulean Bell").start()
    return table.set(forced_card=table.run.hand[13])


ODD_POSITIONS = {
    "a forced card": lambda: Table(boss="Cerulean Bell").start(),
    "a forced card out of reach": forced_out_of_reach,
    "hidden jokers": lambda: Table("joker+eternal juggler+foil", boss="Amber Acorn").hold("hex ankh").start(),
    "a large hand": lambda: Table("turtle_bean troubadour").hold("death star").start(),
    "one card and no discards": lambda: Table().hold("death sun").deal("SA").set(discards_left=0),
    "Aura in a slot": lambda: Table().hold("aura fool").start(),
    "Aura in a pack": aura_in_a_pack,
    "credit": lambda: Table("credit_card").hold("magician pluto").shop().set(money=-16),
    "lapsed credit": lambda: Table("credit_card+perished chaos").shop().set(money=-1),
    "full slots": lambda: Table("joker " * 5).shop().open("buffoon_normal"),
}


@pytest.mark.parametrize("name", ODD_POSITIONS)
def test_the_mask_is_exact_in_odd_positions(name):
    assert check_mask(ODD_POSITIONS[name]().game, Random(0), 40)


def test_every_move_of_a_first_hand_is_as_the_client_finds_it():
    with GameClient("practice") as client:
        client.start_run("BENCH01", deck="MAGIC")
        state = client.execute_action({"tool": "select_blind"})
        mask, referee = legal_moves(state, client.is_legal), client._game()
        assert mask.tolist() == [referee.admits(**move.action(state)) for move in MOVES]
        assert mask.sum() == 2 * 218 + 7 + 1 + 2  # selections, two kinds of rearrangement, and selling either Fool
        with pytest.raises(ModelFault, match="UNUSABLE"):
            client.execute_action({"tool": "use_consumable", "args": {"consumable": 0}})


def test_every_consumable_with_targets_has_its_moves():
    assert {move.key for move in MOVES if move.key} == {key for key, kind in CONSUMABLES.items() if kind.targets}
    assert len(set(MOVES)) == len(MOVES) == 5084


def test_hidden_cards_and_the_pile_leave_no_trace_in_an_observation():
    def seen(table):
        observation = observation_of(Turn(state=EngineReferee(table.game).state, target_ante=12))
        return {name: value.tolist() for name, value in observation.items()}

    table = Table("joker+foil blueprint", boss="The House").start()
    for joker in table.run.jokers:
        joker.face_down = True
    before, run = seen(table), table.run
    run.hand[0], run.pile[0], run.seed = run.pile[0], run.hand[0], "OTHER"
    run.hand[0].face_down = True
    run.pile.reverse()
    run.jokers.reverse()
    assert seen(table) == before
    assert {CODES["key"][row[0]] for row in before["hand"] + before["jokers"]} == {"?", None}
