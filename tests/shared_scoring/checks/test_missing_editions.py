"""balatrobot is reported to leave out an edition at times. That must not cost a game, or make room for a joker."""

from itertools import count
from random import Random
from unittest.mock import patch

import msgspec
import pytest

from shared_scoring.game import Game, pools
from shared_scoring.game.position import Position
from shared_scoring.verdict import Accepted
from tests.edits import states_of
from tests.games import body_of, judge, play
from tests.player import sensible_moves
from tests.shared_scoring.client import Client, generous_engine


def common_editions(run, stream, playing_card=False):
    return run.rng.pick("ed", [None, None, "FOIL", "HOLO", "POLYCHROME", None if playing_card else "NEGATIVE"])


@pytest.mark.parametrize(
    ("number", "share"),
    [(15, 1), (15, 0.1), (60, 0.1), (285, 0.1), (240, 1)],
    ids=["a Negative slot", "bought", "picked", "on the shelf", "a tag that waits"],
)
def test_an_honest_game_is_accepted_without_some_editions(number, share):
    random = Random(number)
    with generous_engine(), patch.object(pools, "draw_edition", common_editions):
        client = Client(number)
        body = msgspec.json.decode(msgspec.json.encode(client.play() | {"finalState": client.state}))
        for state in states_of(body):
            rows = state["jokers"], state["consumables"], state["hand_cards"]
            for row in (*rows, state["shop"]["cards"], state["pack"]["cards"]):
                for card in row:
                    if random.random() < share:
                        card.pop("edition", None)
        verdict = judge(body)
    assert isinstance(verdict, Accepted), verdict.message


def test_a_sixth_plain_joker_is_refused():
    def choose(run):
        return None if len(run.jokers) > 5 else sensible_moves(run, Random(0))

    with (
        generous_engine(),
        patch.object(Position, "joker_slots", 6),
        patch.object(pools, "draw_edition", return_value=None),
    ):
        games = (play(Game(f"ROOM{number}"), choose) for number in count())
        body = body_of(*next(game for game in games if len(game[1]["jokers"]) > 5))
    refusal = judge(body)
    assert (refusal.code, refusal.move) == ("no_room", len(body["moves"]) - 1)
