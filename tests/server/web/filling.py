"""Played games for a test board. `python -m tests.server.web.filling URL` fills any board, to look at its pages."""

import sys
from random import Random
from typing import NamedTuple

import httpx
import msgspec

from shared_scoring.actions import Act
from shared_scoring.game import Game
from shared_scoring.leaderboard.ranking import RANKED_SEEDS
from tests.games import body_of, honest_body, long_body, play
from tests.player import sensible_moves

INGEST_KEY = "test-ingest-key"
HOSTILE = "<img src=x onerror=alert(1) data-hostile>\"'</script><script data-hostile>alert(2)</script>"
FORMULA = '=HYPERLINK("x")'
AWKWARD = "深度求索/v3:free 100%2F?#"
STRONG, THRIFTY, WEAK = "acme/strong", "acme/thrifty", "Weak-1"


class Site(NamedTuple):
    url: str
    runs: dict


def _thrifty(seed):
    random = Random(seed)

    def choose(run):
        return [Act("next_round")] if run.phase == "SHOP" and run.jokers[1:] else sensible_moves(run, random)

    return body_of(*play(Game(seed), choose), THRIFTY)


def _own_game(seed, model):
    """With other moves than `long_body` makes on this seed, which the board would hold back as a repeat."""
    random = Random(f"{seed} {model}")
    return body_of(*play(Game(seed), lambda run: sensible_moves(run, random)), model)


def _dress(body, cost, day):
    """With reasoning, usage and times, as a model's run has them."""
    record = body["runRecord"]
    record["ts"] += day * 86_400_000
    record["costUsd"] = cost * len(body["moves"])
    for step, move in enumerate(body["moves"]):
        move |= {"step": step, "ts": record["ts"] + step * 1000, "costUsd": cost, "tokensIn": 900, "tokensOut": 80}
        move.setdefault("reasoning", f"Thought {step}: with ${move['state']['money']}, {move['tool']} looks best.")
    return body


def _with_illegal_moves(body, places):
    moves = body["moves"]
    for place in sorted(places, reverse=True):
        refused = {"tool": HOSTILE, "args": {HOSTILE: [HOSTILE]}, "illegal": HOSTILE, "reasoning": HOSTILE}
        moves.insert(place, {"state": moves[place]["state"]} | refused)
    return body_of(moves, body["finalState"], body["model"]["name"]) | {"submitter": HOSTILE[:40]}


def bodies():
    for day, seed in enumerate(RANKED_SEEDS):
        yield f"strong {seed}", _dress(long_body(seed, STRONG), 0.02, day)
        yield f"thrifty {seed}", _dress(_thrifty(seed), 0.002, day)
        yield f"weak {seed}", _dress(honest_body(seed, WEAK), 0.0005, day)
    yield "hostile", _dress(_with_illegal_moves(_own_game("BENCH01", HOSTILE), [3, 12]), 0.01, 0)
    yield "formula", honest_body("BENCH02", FORMULA)
    yield "other seed", _dress(long_body("LONG6", STRONG), 0.02, 9)
    yield "won", _dress(long_body("LONG6", STRONG, target_ante=3), 0.02, 9)
    for seed in RANKED_SEEDS[:2]:
        yield f"awkward {seed}", _own_game(seed, AWKWARD)

    effortful, practice, differing = (
        honest_body("BENCH03", WEAK),
        honest_body(model=WEAK),
        honest_body(model=WEAK, variant=1),
    )
    effortful["model"]["settings"] = {"reasoningEffort": "high"}
    practice["config"]["game"] = "practice"
    differing["finalState"]["score"]["chips"] += 1
    yield from {"effort": effortful, "practice": practice, "differing": differing}.items()
    cut_short = long_body("BENCH04", STRONG)
    yield "unfinished", body_of(cut_short["moves"][:9], cut_short["moves"][9]["state"], STRONG)


def fill(client):
    runs = {
        name: client.post("/api/runs", content=msgspec.json.encode(body)).raise_for_status().json()
        for name, body in bodies()
    }
    return Site(str(client.base_url).rstrip("/"), runs)


if __name__ == "__main__":
    for name, reply in fill(httpx.Client(base_url=sys.argv[1], timeout=60)).runs.items():
        print(f"{name}: {reply['url']}")
