"""What a check can find. The codes are stable: scripts may branch on them."""

from typing import Literal

from shared_scoring.transcript.codec import printable

Code = Literal[
    "header_mismatch",
    "bad_number",
    "unknown_item",
    "bad_opening",
    "after_end",
    "bad_action",
    "wrong_phase",
    "bad_index",
    "blind_order",
    "wrong_target",
    "blind_not_beaten",
    "round_not_over",
    "early_loss",
    "chips_changed",
    "hands_left",
    "discards_left",
    "hand_changed",
    "duplicate_card",
    "money_changed",
    "wrong_price",
    "unaffordable",
    "no_room",
    "jokers_changed",
    "consumables_changed",
    "vouchers_changed",
    "level_changed",
    "stock_changed",
    "refused_move_changed",
    "not_dealt",
]

_LONGEST = 400


class Impossible(Exception):
    """Something that no real game can do."""

    def __init__(self, code: Code, subject: str, expected: object, seen: object) -> None:
        self.code, self.subject, self.expected, self.seen = code, _text(subject), _text(expected), _text(seen)
        super().__init__(f"{self.subject}: expected {self.expected}, seen {self.seen}")


def between(low: float, high: float) -> str:
    """Word a range as `3 to 5`, or as one figure if its ends are equal."""
    return _text(low) if low == high else f"{_text(low)} to {_text(high)}"


def _text(value: object) -> str:
    text = f"{value:.14g}" if isinstance(value, float) else str(value)
    return printable(text if len(text) <= _LONGEST else text[:_LONGEST] + "...")
