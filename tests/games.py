"""Transcripts for tests, played on the engine."""

from functools import cache
from random import Random

import msgspec

from shared_scoring import score
from shared_scoring.actions import ACTIONS, Act
from shared_scoring.checks import check_transcript
from shared_scoring.game import Game, IllegalMove
from shared_scoring.game.view import game_state
from shared_scoring.observe import observe
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import State
from shared_scoring.verdict import Refusal
from shared_scoring.verify import verify
from tests.player import sensible_moves

CHECKS_FLAGS = ("unsettled_state", "unconfirmed_rule")


def judge(body, releases=()):
    """A verdict does not check moves that the engine reproduces. Run on every move, the checks must agree."""
    transcript = decode_transcript(msgspec.json.encode(body))
    verdict = verify(transcript, releases)
    if transcript.config.game != "hosted":
        checked = check_transcript(transcript, facts_of(transcript.states()))
        if isinstance(checked, Refusal) or isinstance(verdict, Refusal):
            assert verdict == checked
        else:
            assert {flag.code for flag in checked} <= {flag.code for flag in verdict.flags}
            assert all(flag in checked for flag in verdict.flags if flag.code in CHECKS_FLAGS)
    return verdict


def seen(game):
    return msgspec.json.decode(msgspec.json.encode(observe(game_state(game.run))))


def make_first_legal(game, acts):
    for act in acts:
        try:
            game.apply(act)
        except IllegalMove:
            continue
        return act
    raise AssertionError(f"no legal move in {game.run.phase}")


def move_of(state, act):
    values = {argument.name: getattr(act, argument.name) for argument in ACTIONS[act.tool].arguments}
    args = {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}
    return {
        "state": state,
        "tool": act.tool,
        "args": {name: value for name, value in args.items() if value is not None},
    }


def body_of(moves, final, model="test-model", target_ante=12, game_id=None):
    states = facts_of(msgspec.convert(state, State) for state in [*(move["state"] for move in moves), final])
    illegal = sum(bool(move.get("illegal")) for move in moves)
    points = score.points(score.progress(states, target_ante), score.legality(illegal, len(moves)))
    outcome = "won" if final["ante"] > target_ante else "lost" if final["state"] == "GAME_OVER" else "cap"
    game = {name: final[name] for name in ("seed", "deck", "stake")} | {"targetAnte": target_ante}
    return {
        "schemaVersion": 1,
        "evalVersion": "0.4.0",
        "codeHash": "sha256:" + "0" * 64,
        "submittedAt": 1_800_000_000_000,
        "model": {"name": model, "baseURLHost": "local", "modelId": model, "mode": "tools"},
        "config": game,
        "runRecord": game
        | {"gameId": game_id or f"{model}:{final['seed']}:r0", "model": model, "maxAnte": final["ante"] - 1}
        | {"finalRound": final["round"], "finalMoney": final["money"], "won": outcome == "won", "outcome": outcome}
        | {"score": score.rounded(points), "actions": len(moves), "illegalActions": illegal, "error": None}
        | {"durationMs": 5_000, "tokensIn": 900, "tokensOut": 100, "costUsd": 0.01, "ts": 1_800_000_000_000},
        "finalState": final,
        "moves": moves,
        "clientMeta": {},
    }


def play(game, choose, target_ante=12):
    """Moves and the final state. `choose` gives acts in order of preference, or none to stop."""
    moves, state = [], seen(game)
    while game.run.phase != "GAME_OVER" and game.run.ante <= target_ante and (acts := choose(game.run)):
        moves.append(move_of(state, make_first_legal(game, acts)))
        state = seen(game)
    return moves, state


def honest_body(seed="BENCH01", model="test-model", deck="RED", stake="WHITE", target_ante=12, variant=0):
    """A short game, lost to the first blind by playing single cards. Other variants have other moves."""

    def choose(run):
        return [Act("play_hand", cards=(variant // 8**run.round.hands_played % 8,)), Act("select_blind")]

    return body_of(*play(Game(seed, deck, stake), choose), model, target_ante, f"{model}:{seed}:r{variant}")


def impossible_body():
    body = honest_body()
    body["moves"][2]["state"]["money"] += 100
    return body


@cache
def _long_game(seed, deck, stake, target_ante):
    random = Random(seed)
    return msgspec.json.encode(play(Game(seed, deck, stake), lambda run: sensible_moves(run, random), target_ante))


def long_body(seed, model="test-model", deck="RED", stake="WHITE", target_ante=12):
    """A game played with some sense: it shops, opens packs and, on a kind seed, gets several antes in."""
    return body_of(*msgspec.json.decode(_long_game(seed, deck, stake, target_ante)), model, target_ante)
