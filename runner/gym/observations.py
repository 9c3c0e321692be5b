"""A turn as arrays. It is made from what a player is shown, less the seed, so it can hold nothing hidden."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence, Sized
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from runner.gym.moves import ROWS, rows_of
from shared_scoring.catalog import blinds, cards
from shared_scoring.catalog.blinds import TAGS
from shared_scoring.catalog.cards import HANDS
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.catalog.shop import PACK_ARTWORKS, PACKS, VOUCHERS
from shared_scoring.phases import BLIND_SELECT, GAME_OVER, HAND, PACK, ROUND_EVAL, SHOP
from shared_scoring.referee.turn import Turn
from shared_scoring.transcript.schema import Card, State

Observation = dict[str, Any]

PHASES = (BLIND_SELECT, HAND, ROUND_EVAL, SHOP, PACK, GAME_OVER)
FACES = (*cards.FRONTS, cards.STONE_KEY)
# What each code stands for, by column. 0 is always none.
CODES: dict[str, tuple[str | None, ...]] = {
    "key": (None, cards.FACE_DOWN_KEY, *FACES, *JOKERS, *CONSUMABLES, *VOUCHERS, *PACKS),
    "rank": (None, *cards.RANKS),
    "suit": (None, *cards.SUITS),
    "enhancement": (None, *cards.ENHANCEMENTS),
    "edition": (None, *cards.EDITIONS),
    "seal": (None, *cards.SEALS),
    "blind": (None, *blinds.BLINDS),
    "status": (None, blinds.UPCOMING, blinds.SELECT, blinds.CURRENT, blinds.DEFEATED, blinds.SKIPPED),
    "tag": (None, *TAGS),
}
CARD_COLUMNS = (
    *("key", "rank", "suit", "enhancement", "edition", "seal"),
    *("buy_cost", "sell_cost", "debuff", "forced", "eternal", "rental", "perishable"),
)
BLIND_COLUMNS = ("blind", "status", "tag")
NUMBERS = (
    *("ante", "target_ante", "round", "money", "hands_left", "discards_left", "reroll_cost", "joker_slots"),
    *("consumable_slots", "picks_left", "log_chips", "log_small_target", "log_big_target", "log_boss_target"),
)

_MOST = 1_000_000  # at which a count or a sum of money is cut
_CODE = {column: {name: code for code, name in enumerate(names)} for column, names in CODES.items()}
_CODE["key"] |= {artwork: _CODE["key"][pack.key] for artwork, pack in PACK_ARTWORKS.items()}
for _column in ("rank", "suit"):
    _CODE[_column] |= {"": 0, "?": 0}


def observation_space() -> spaces.Dict:
    """Return the space that every observation lies in."""

    def table(rows: int, columns: Sequence[str]) -> spaces.Box:
        highs = [len(CODES[column]) - 1 if column in CODES else _MOST for column in columns]
        return spaces.Box(0, np.array([highs] * rows, np.int32), dtype=np.int32)

    def counts(things: Sized) -> spaces.Space[Any]:
        return spaces.Box(0, _MOST, (len(things),), np.int32)

    return spaces.Dict(
        {
            "phase": spaces.Discrete(len(PHASES)),
            "numbers": spaces.Box(-_MOST, _MOST, (len(NUMBERS),), np.float32),
            "blinds": table(len(blinds.STAGES), BLIND_COLUMNS),
            **{name: table(rows, CARD_COLUMNS) for name, rows in ROWS.items()},
            **{name: counts(HANDS) for name in ("levels", "plays")},
            **{name: counts(FACES) for name in ("deck", "unseen")},
            "vouchers": counts(VOUCHERS),
            "tags": counts(TAGS),
        }
    )


def observation_of(turn: Turn) -> Observation:
    """Encode a turn as arrays."""
    state, memory = turn.state, turn.memory
    assert state.blinds
    stages, hands = (state.blinds.small, state.blinds.big, state.blinds.boss), {it.name: it for it in state.poker_hands}
    numbers = [
        *(state.ante, turn.target_ante, state.round, state.money, state.hands_left, state.discards_left),
        *(state.reroll_cost, state.joker_slots or 0, state.consumable_slots or 0, memory.picks_left or 0),
        *(math.log10(1 + chips) for chips in (state.score.chips, *(blind.score for blind in stages))),
    ]
    return {
        "phase": np.int64(PHASES.index(state.state)),
        "numbers": np.array(numbers, np.float32).clip(-_MOST, _MOST),
        "blinds": np.array(
            [[_CODE["blind"][it.name], _CODE["status"][it.status], _CODE["tag"][it.skip_tag]] for it in stages],
            np.int32,
        ),
        **{name: _table(row, ROWS[name]) for name, row in rows_of(state).items()},
        "levels": np.array([hands[name].level for name in HANDS], np.int32),
        "plays": np.array([hands[name].played or 0 for name in HANDS], np.int32),
        "vouchers": _counts(state.used_vouchers, VOUCHERS),
        "tags": _counts(memory.tags or (), TAGS),
        "deck": _faces(_deck(state)),
        "unseen": _faces(memory.unseen.cards if memory.unseen else ()),
    }


def _table(row: Sequence[Card], size: int) -> NDArray[np.int32]:
    table = np.zeros((size, len(CARD_COLUMNS)), np.int32)
    for index, card in enumerate(row[:size]):
        table[index] = [
            _CODE[column][getattr(card, column)] if column in _CODE else min(getattr(card, column) or 0, _MOST)
            for column in CARD_COLUMNS
        ]
    return table


def _deck(state: State) -> list[str]:
    return (state.deck_cards or "").split()


def _faces(spelled: Iterable[str]) -> NDArray[np.int32]:
    return _counts([card.partition(":")[0] for card in spelled], FACES)


def _counts(found: Iterable[str], names: Iterable[str]) -> NDArray[np.int32]:
    counts = Counter(iter(found))  # given a map itself, Counter would take its values for counts
    return np.array([counts.get(name, 0) for name in names], np.int32)
