"""A long game, and what a copier can make of it."""

import msgspec

from shared_scoring.actions import Act, parse_act
from shared_scoring.game import Game
from shared_scoring.leaderboard.duplicates import fingerprint_of
from shared_scoring.transcript.codec import decode_transcript
from tests.games import body_of, long_body, play

_LOSING = [Act("play_hand", cards=(0,)), *map(Act, ("select_blind", "cash_out", "next_round"))]


def game(model="test-model", seed="LONG6", target_ante=3):
    return long_body(seed, model, target_ante=target_ante)


def trail(body):
    return fingerprint_of(decode_transcript(msgspec.json.encode(body)), body["runRecord"]["outcome"])


def _remade(body, moves, final):
    return body_of(moves, final, body["model"]["modelId"], body["config"]["targetAnte"])


def cut(body, less):
    """Less its last moves. It claims to be stuck, so that it counts."""
    copy = _remade(body, body["moves"][:-less], body["moves"][-less]["state"])
    copy["runRecord"]["outcome"] = "stuck"
    return copy


def other_ending(body, less):
    """From the last hand that is this far from the end, it plays single cards until the game is over."""
    kept = body["moves"][: len(body["moves"]) - less + 1]
    while kept.pop()["tool"] != "play_hand":
        pass
    replayed = Game(body["config"]["seed"])
    for move in kept:
        replayed.apply(parse_act(move["tool"], move["args"]))
    moves, final = play(replayed, lambda run: _LOSING, body["config"]["targetAnte"])
    return _remade(body, kept + moves, final)
