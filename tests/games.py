"""Transcripts for tests, made without the recordings."""

from fractions import Fraction

import msgspec

from shared_scoring.catalog.blinds import base_target
from shared_scoring.catalog.cards import FRONTS
from shared_scoring.catalog.decks import DECKS, limits
from shared_scoring.catalog.hands import HANDS
from shared_scoring.codec import decode_transcript
from shared_scoring.score import rounded
from shared_scoring.verify import verify


def _card(index, key):
    suit, rank = key.split("_") if key in FRONTS else ("", "")
    return {"index": index, "key": key, "suit": suit, "rank": rank, "sell_cost": 1, "buy_cost": 1}


def _state(seed, deck, stake, played, gain):
    base, kind = base_target(1, deck, stake), DECKS[deck]
    start = limits(deck, stake, kind.vouchers)
    status = "SELECT" if played is None else "CURRENT"
    small = {"name": "Small Blind", "type": "SMALL", "score": base, "status": status, "skip_tag": "Skip Tag"}
    big = {"name": "Big Blind", "type": "BIG", "score": base * 1.5, "status": "UPCOMING", "skip_tag": "D6 Tag"}
    boss = {"name": "The Club", "type": "BOSS", "score": base * 2, "status": "UPCOMING"}
    hand = [] if played is None else FRONTS[played : start.hand_size + min(played, start.hands - 1)]
    return {
        "state": {None: "BLIND_SELECT", start.hands: "GAME_OVER"}.get(played, "SELECTING_HAND"),
        "ante": 1,
        "round": int(played is not None),
        "money": kind.money,
        "deck": deck,
        "stake": stake,
        "seed": seed,
        "blind": small,
        "blinds": {"small": dict(small), "big": big, "boss": boss},
        "score": {"chips": (played or 0) * gain, "target": base},
        "hands_left": start.hands - (played or 0),
        "discards_left": start.discards,
        "reroll_cost": 5,
        "used_vouchers": dict.fromkeys(kind.vouchers, ""),
        "hand_cards": [_card(index, key) for index, key in enumerate(hand)],
        "jokers": [],
        "consumables": [_card(index, key) for index, key in enumerate(kind.consumables)],
        "poker_hands": [{"name": h.name, "level": 1, "chips": h.chips, "mult": h.mult} for h in HANDS.values()],
    }


def honest_body(seed="BENCH01", model="test-model", deck="RED", stake="WHITE", target_ante=12, variant=0):
    """A lost game that the board accepts. Other variants have other scores."""
    hands, gain = DECKS[deck].hands, 7 + variant * 9 % 52
    states = [_state(seed, deck, stake, played, gain) for played in (None, *range(hands + 1))]
    moves = [{"state": states[0], "tool": "select_blind", "args": {}}]
    moves += [{"state": state, "tool": "play_hand", "args": {"cards": [0]}} for state in states[1:-1]]
    game = {"seed": seed, "deck": deck, "stake": stake, "targetAnte": target_ante}
    score = rounded(Fraction(100 * hands * gain, int(base_target(1, deck, stake)) * 3 * target_ante))
    return {
        "schemaVersion": 1,
        "evalVersion": "0.4.0",
        "codeHash": "sha256:" + "0" * 64,
        "submittedAt": 1_800_000_000_000,
        "model": {"name": model, "baseURLHost": "local", "modelId": model, "mode": "tools"},
        "config": game,
        "runRecord": game
        | {"gameId": f"{model}:{seed}:r{variant}", "model": model, "maxAnte": 0, "finalRound": 1, "finalMoney": 4}
        | {"won": False, "outcome": "lost", "score": score, "actions": len(moves), "illegalActions": 0}
        | {"durationMs": 5_000, "tokensIn": 900, "tokensOut": 100, "costUsd": 0.01, "error": None}
        | {"ts": 1_800_000_000_000},
        "finalState": states[-1],
        "moves": moves,
        "clientMeta": {},
    }


def impossible_body():
    body = honest_body()
    body["moves"][2]["state"]["money"] += 100
    return body


def judge(body, releases=()):
    return verify(decode_transcript(msgspec.json.encode(body)), releases)
