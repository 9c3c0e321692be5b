"""All that a template is given. What is withheld here, no prompt can show."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from shared_scoring.actions import ACTIONS, NOTES_LIMIT
from shared_scoring.catalog.cards import EDITIONS, ENHANCEMENTS, RANKS, SEALS, SUIT_NAMES
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.catalog.hands import HANDS
from shared_scoring.catalog.tags import TAGS
from shared_scoring.catalog.vouchers import VOUCHERS
from shared_scoring.phases import WITH_BLIND
from shared_scoring.referee.turn import Turn
from shared_scoring.transcript.schema import Chips, PokerHand, State

_RULES = {"enhancements": ENHANCEMENTS, "editions": EDITIONS, "seals": SEALS, "notes_limit": NOTES_LIMIT}


def context_of(turn: Turn, mode: str) -> dict[str, Any]:
    state = replace(turn.state, seed="", poker_hands=_known_hands(turn.state))
    if state.state not in WITH_BLIND:
        state = replace(state, blind=None, score=Chips(state.score.chips, 0))
    memory, stakes = turn.memory, list(STAKES)
    handicaps = stakes[1 : stakes.index(state.stake) + 1] if state.stake in STAKES else []
    return _RULES | {
        "mode": mode,
        "state": state,
        "target_ante": turn.target_ante,
        "notes": turn.notes,
        "last_error": turn.last_error,
        "actions": [ACTIONS[name] for name in state.legal_actions if name in ACTIONS],
        "blinds": [state.blinds.small, state.blinds.big, state.blinds.boss] if state.blinds else [],
        "deck_text": DECKS[state.deck].text if state.deck in DECKS else "",
        "stake_texts": [STAKES[stake].text for stake in handicaps],
        "vouchers": [VOUCHERS[key] for key in sorted(state.used_vouchers) if key in VOUCHERS],
        "deck_size": len((state.deck_cards or "").split()),
        "deck": _deck((state.deck_cards or "").split()),
        "available_actions": [ACTIONS[name] for name in turn.available_actions if name in ACTIONS],
        "memory": memory,
        "unseen": _deck(memory.unseen.cards) if memory.unseen else {},
        "tags": [(TAGS[name], count) for name, count in Counter(memory.tags or ()).items()],
        "rarities": turn.rarities,
        "planets": turn.planets,
    }


def _known_hands(state: State) -> tuple[PokerHand, ...]:
    """Strongest first: the game's own order comes from a hash table."""
    hands = {hand.name: hand for hand in state.poker_hands}
    return tuple(
        hands[name] for name, kind in HANDS.items() if name in hands and (hands[name].played or not kind.secret)
    )


def _deck(entries: Sequence[str]) -> dict[str, list[tuple[str, int]]]:
    """For each suit, its cards from the Ace down and how many there are of each."""
    suits: dict[str, list[tuple[str, int]]] = {name: [] for name in SUIT_NAMES.values()}
    for entry, count in sorted(Counter(entries).items(), key=_ace_first):
        suit, card = (SUIT_NAMES[entry[0]], entry[2:]) if entry[0] in SUIT_NAMES else ("No suit", entry)
        suits.setdefault(suit, []).append((card.replace("m_stone", "STONE"), count))
    return {suit: cards for suit, cards in suits.items() if cards}


def _ace_first(counted: tuple[str, int]) -> tuple[int, str]:
    entry = counted[0]
    return -RANKS.index(entry[2]) if entry[2:3] in RANKS else 0, entry
