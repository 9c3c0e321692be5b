"""A difference in a player's words.

A difference holds its field and values in the API's own notation, and a stored one holds nothing else. So the words
are a translation, term by term: what the glossary lacks, such as a mod's key, is left as it is.
"""

import re
from typing import Literal

from shared_scoring import phases
from shared_scoring.catalog.cards import EDITIONS, ENHANCEMENTS, FACE_DOWN_KEY, HANDS, SEALS
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.catalog.items import name_of

Cause = Literal["locked_profile", "steamodded_bosses", "other_mod", "tag_pack_unopened"]

OPENING = "opening "  # before the field, where it was the state before any move that differed

CAUSES: dict[Cause, str] = {
    "locked_profile": "The likely cause is a Balatro profile with jokers, vouchers or tags still locked: "
    "play with '--game spawn', which uses a fully unlocked one.",
    "steamodded_bosses": "The likely cause is a build of Steamodded that changes the bosses: "
    "remove it, then run 'runner setup install'.",
    "other_mod": "The likely cause is another mod, as the game showed something that Balatro lacks: "
    "take the mods that 'runner setup check' names out of the Mods folder.",
    "tag_pack_unopened": "The likely cause is a blind selected before a tag's pack opened: "
    "play with Anteproof's runner, which waits for the pack.",
}
_NO_CAUSE = "No cause is known; the mistake may be our engine's."

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_LONGEST_VALUE = 400

_IN_DOLLARS = ("money", "reroll_cost")
_FIGURES = {
    "phase": "the game was at",
    "ante": "the ante was",
    "round": "the round was",
    "money": "the money was",
    "chips": "the round's score was",
    "hands_left": "the number of hands left was",
    "discards_left": "the number of discards left was",
    "reroll_cost": "the price of a reroll was",
    "target": "the score to beat was",
    "blind": "the blind was",
    "blinds.small": "the ante's first blind was",
    "blinds.big": "the ante's second blind was",
    "blinds.boss": "the boss was",
    "vouchers": "the list of vouchers redeemed was",
} | dict.fromkeys(HANDS, "a poker hand stood at")

# A whole area, and one card of it.
_AREAS = {
    "hand": ("the hand", "the {} card in hand"),
    "jokers": ("the row of jokers", "the {} joker"),
    "consumables": ("the row of consumables", "the {} consumable"),
    "shop_cards": ("the shop's row of cards", "the shop's {} card"),
    "shop_vouchers": ("the shop's row of vouchers", "the shop's {} voucher"),
    "shop_packs": ("the shop's row of packs", "the shop's {} pack"),
    "pack": ("the open pack", "the pack's {} card"),
}

_MOVES = {
    "select_blind": "selecting the blind",
    "skip_blind": "skipping the blind",
    "play_hand": "playing a hand",
    "discard": "discarding",
    "cash_out": "cashing out",
    "shop_buy": "buying",
    "shop_sell": "selling",
    "shop_reroll": "rerolling the shop",
    "next_round": "leaving the shop",
    "use_consumable": "using a consumable",
    "pack_pick": "choosing from a pack",
    "rearrange_hand": "rearranging the hand",
    "rearrange_jokers": "rearranging the jokers",
    "rearrange_consumables": "rearranging the consumables",
}

_GLOSSARY = {
    **_MOVES,
    **{mark: mark.title() for mark in (*ENHANCEMENTS, *EDITIONS, *SEALS)},
    "HOLO": "Holographic",
    FACE_DOWN_KEY: "a face-down card",
    "SELECT": "up next",
    "UPCOMING": "to come",
    "CURRENT": "in play",
    "DEFEATED": "beaten",
    "SKIPPED": "skipped",
    phases.MENU: "the main menu",
    phases.BLIND_SELECT: "the blind selection screen",
    phases.HAND: "a round in play",
    phases.ROUND_EVAL: "the cash-out",
    phases.SHOP: "the shop",
    phases.PACK: "an open pack",
    phases.GAME_OVER: "the end of the run",
    "HAND_PLAYED": "the scoring of a hand",
    "DRAW_TO_HAND": "the dealing of cards",
    "NEW_ROUND": "the end of a round",
    "PLAY_TAROT": "the use of a consumable",
}
# The names that a refusal may give to a part of the transcript.
_FIELDS = {
    "hands_left": "hands left",
    "discards_left": "discards left",
    "reroll_cost": "price of a reroll",
    "used_vouchers": "vouchers redeemed",
    "poker_hands": "poker hands",
    "skip_tag": "tag for skipping",
    "shop_cards": "cards on sale",
    "shop_vouchers": "vouchers on sale",
    "shop_packs": "packs on sale",
    "score.target": "score to beat",
    "blinds.small": "first blind",
    "blinds.big": "second blind",
    "blinds.boss": "boss",
    "config.deck": "deck",
    "config.stake": "stake",
    "config.seed": "seed",
    "config.game": "kind of game",
    "config.engineVersion": "engine's version",
    "runRecord": "the summary",
    "finalState": "last state",
    "illegalActions": "number of illegal moves",
    "durationMs": "duration",
    "tokensIn": "tokens in",
    "tokensOut": "tokens out",
    "costUsd": "cost",
    "get_game_state": "looking at the game",
    "idle": "a move that did nothing",
    "SMALL": "small blind",
    "BIG": "big blind",
    "BOSS": "boss",
} | {name: name.title() for name in (*DECKS, *STAKES)}
_FIELD = re.compile(rf"\b({'|'.join(map(re.escape, _FIELDS))})\b")
_TERM = re.compile(r"[\w?-]+")
_PLACED = re.compile(r"(\w+)\[(\d{1,9})\]")


def describe(field: str, recorded: str, replayed: str, cause: Cause | None) -> str:
    """Say what differed, then the likely cause and what to do about it."""
    if field == "engine":
        why = CAUSES[cause] if cause else "That is our engine's fault, and says nothing against the game."
        return f"Our engine could not follow the game: it {_cut(replayed)}. {why}"
    if field == "move":
        made, why = recorded.removesuffix(" was accepted"), replayed.removeprefix("refused: ")
        what = f"the game allowed {_plain(made)}, but in the replay it is not possible ({_plain(why)})"
    else:
        name = field.removeprefix(OPENING)
        theirs, ours = (_in_dollars(value) if name in _IN_DOLLARS else _plain(value) for value in (recorded, replayed))
        start, basis = (
            ("at the start, ", "this seed") if field.startswith(OPENING) else ("", "this seed and these moves")
        )
        what = f"{start}{_subject(name)} {theirs}; from {basis} it should be {ours}"
    return f"{what[:1].upper()}{what[1:]}. {CAUSES[cause] if cause else _NO_CAUSE}"


def in_words(text: str) -> str:
    """Translate a part of a refusal: its fields, moves, phases and cards."""
    placed = _PLACED.sub(lambda found: f"{found[1]} ({_ordinal(int(found[2]) + 1)})", text)
    return _plain(_FIELD.sub(lambda field: _FIELDS[field[0]], placed))


def _subject(field: str) -> str:
    if field in _AREAS:
        return f"{_AREAS[field][0]} was"
    if (placed := _PLACED.fullmatch(field)) and placed[1] in _AREAS:
        return f"{_AREAS[placed[1]][1].format(_ordinal(int(placed[2]) + 1))} was"
    return _FIGURES.get(field, f"{_cut(field)} was")


def _ordinal(number: int) -> str:
    if number <= len(_ORDINALS):
        return _ORDINALS[number - 1]
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _in_dollars(value: str) -> str:
    return re.sub(r"(-?)(\d[\d.e+]*)", r"\1$\2", value)


def _plain(value: str) -> str:
    return _cut(_TERM.sub(lambda term: _GLOSSARY.get(term[0]) or name_of(term[0]), value))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
