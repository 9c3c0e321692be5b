"""A simulated Evalatro client: it plays on the engine, and writes down what Evalatro's runner could have.

python -m tests.shared_scoring.client 500
"""

import sys
from collections import Counter
from contextlib import contextmanager
from random import Random
from unittest.mock import patch

from shared_scoring.actions import ACTIONS, Act
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.game import Game, pools, scoring
from shared_scoring.game.view import game_state
from shared_scoring.phases import TRANSIENT
from shared_scoring.verdict import Accepted
from tests.games import body_of, judge, make_first_legal, move_of
from tests.player import random_moves, sensible_moves
from tests.recordings import evalatro_state

JUNK = (
    {"tool": "get_game_state"},
    {"tool": "no_tool_call", "illegal": "no tool call"},
    {"tool": "parse_error", "args": [1, [2.5, None]], "illegal": "not JSON"},
    {"tool": "play_hand", "args": {"cards": "all"}, "illegal": "BAD_ARGS: cards"},
    {"tool": "play_hand", "args": {"cards": [0, 99]}, "illegal": "BAD_REQUEST"},
    {"tool": "shop_buy", "args": {"card": 9}, "illegal": "BAD_REQUEST"},
)
# Refused wherever the game is not in their phase, though the recorded state may say that it is.
MISTIMED = ("select_blind", "skip_blind", "cash_out", "next_round", "shop_reroll")


@contextmanager
def generous_engine():
    """For the client and the replay alike, rare jokers are common and jokers score well, so games go far."""
    score_hand, draw_joker = scoring.score_hand, pools.draw_joker

    def score_well(run, cards, **options):
        play = score_hand(run, cards, **options)
        if run.jokers and run.ante < 10:
            run.round.chips += run.target // 3 + 1
        return play

    def draw_rare(run, source, rarity=None, **options):
        offered = options.get("offered_in") and not rarity
        return draw_joker(run, source, run.rng.pick("generous", (1, 2, 2, 2, 3, 4)) if offered else rarity, **options)

    with patch.object(scoring, "score_hand", score_well), patch.object(pools, "draw_joker", draw_rare):
        yield


class Client:
    def __init__(self, number):
        self.random = random = Random(number)
        self.game = Game(f"CLIENT{number}", list(DECKS)[number % len(DECKS)], random.choice([*["WHITE"] * 8, *STAKES]))
        self.run, self.moves, self.early, self.last_due = self.game.run, [], [], None
        self.run.before_late_effect = lambda: self.early.append(self.look())
        self.sends_blinds = random.random() < 0.7
        self.state = self.settled = self.look()

    def look(self):
        with patch.object(self.run, "pile", []):  # no client shows it, and describing it is slow
            state = evalatro_state(game_state(self.run))
        return state if self.sends_blinds else state | {"blinds": None}

    def chance(self, share):
        return self.random.random() < share

    def write(self, move, after):
        self.moves.append(move | {"state": self.state})
        self.state = after

    def choices(self):
        run, random = self.run, self.random
        if run.phase == "BLIND_SELECT" and self.chance(0.25):
            yield Act("skip_blind")
        if run.phase == "SELECTING_HAND" and self.chance(0.02):
            yield Act("play_hand", cards=(0, 1, 0))
        yield from random_moves(run, random) if self.chance(0.15) else sensible_moves(run, random)

    def allowed(self, act):
        """balatrobot neither sells nor uses at the blind choice or in a pack."""
        return self.run.phase in ACTIONS[act.tool].phases or (self.run.phase == "SMODS_BOOSTER_OPENED" and act.order)

    def move(self):
        before, self.early = self.settled, []
        act = make_first_legal(self.game, filter(self.allowed, self.choices_then_progress()))
        if act.tool == "cash_out":
            self.pay(before["money"])
        self.settled = self.look()
        shown = [state for state in self.early if self.chance(0.7)] + [self.settled]
        phases = [phase for phase, tools in TRANSIENT.items() if act.tool in tools]
        if phases and not self.early and self.chance(0.06):
            shown.insert(0, before | {"state": self.random.choice(phases)})
        timed_out = self.chance(0.5 if act.tool == "pack_pick" else 0.03)
        self.write(move_of(None, act) | {"illegal": "timed out" if timed_out else None}, shown.pop(0))
        while self.run.phase != "GAME_OVER" and self.chance(0.5 if shown else 0.05):
            self.write(self.junk(), shown.pop(0) if shown and self.chance(0.8) else self.state)
        if self.run.phase == "GAME_OVER" and shown and self.chance(0.5):
            self.write(self.junk(), shown[-1])

    def choices_then_progress(self):
        yield from self.choices()
        yield from sensible_moves(self.run, self.random)

    def pay(self, purse):
        due = self.run.round.payout
        if self.last_due is not None and self.chance(0.2):
            self.run.money += self.last_due - due
            for state in self.early:
                state["money"] = self.run.money if state["shop"]["packs"] else purse
        self.last_due = due

    def junk(self):
        mistimed = [tool for tool in MISTIMED if self.run.phase not in ACTIONS[tool].phases]
        return self.random.choice([*JUNK, *({"tool": tool, "illegal": "INVALID_STATE"} for tool in mistimed)])

    def play(self):
        while self.run.phase != "GAME_OVER" and len(self.moves) < 600:
            self.move()
        body = body_of(self.moves, self.state)
        return body | {"finalState": None} if self.chance(0.2) else body


if __name__ == "__main__":
    totals = Counter()
    for number in range(*map(int, sys.argv[1:])):
        with generous_engine():
            body = Client(number).play()
            verdict = judge(body)
        result = verdict.evidence if isinstance(verdict, Accepted) else "refused"
        totals.update({result: 1, "moves": len(body["moves"])})
        if result != "replayed":
            print(number, verdict.message if result == "refused" else verdict.difference, flush=True)
    print(dict(totals))
