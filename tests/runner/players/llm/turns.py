"""Turns from a real game on the engine, and a model player facing a scripted provider."""

from contextlib import closing, contextmanager
from functools import cache
from random import Random

from runner.players.llm import ModelPlayer
from runner.players.player import ModelSpec
from shared_scoring.game import Game
from shared_scoring.game.view import game_state
from shared_scoring.observe import deck_of, observe
from shared_scoring.phases import GAME_OVER, HAND, ROUND_EVAL
from shared_scoring.referee.turn import Turn
from tests.games import make_first_legal
from tests.player import sensible_moves
from tests.providers import in_turn, scripted_provider, tool_reply

PLAY = tool_reply("play_hand", {"cards": [0, 1]})


@cache
def turns():
    found = []
    for seed in ("BENCH01", "BENCH02", "BENCH03"):
        game, random = Game(seed, "RED", "WHITE"), Random(seed)
        while game.run.phase != GAME_OVER and game.run.ante < 4:
            raw = game_state(game.run)
            if game.run.phase not in (HAND, ROUND_EVAL):
                deck = deck_of(raw)
            found.append(Turn(state=observe(raw, deck), target_ante=12))
            make_first_legal(game, sensible_moves(game.run, random))
    return found


def turn_in(phase=HAND):
    return next(turn for turn in turns() if turn.state.state == phase)


def spec_for(base_url, **changes):
    return ModelSpec(**{"name": "Scripted", "model_id": "scripted-1", "base_url": base_url} | changes)


@contextmanager
def facing(*replies, scrub=str, **changes):
    """The player and its provider, whose `waits` lists the pauses that were asked for."""
    with scripted_provider(in_turn(*replies)) as provider:
        provider.waits = []
        spec = spec_for(provider.base_url, **changes)
        with closing(ModelPlayer(spec, scrub=scrub, sleep=provider.waits.append)) as player:
            yield player, provider


def decide(*replies, **changes):
    with facing(*replies, **changes) as (player, provider):
        return player.decide(turn_in()), provider
