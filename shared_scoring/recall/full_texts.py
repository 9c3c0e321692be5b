"""Complete the texts in which a state lacks a figure that the game's screen shows.

The engine's tags do not say what they would pay, and balatrobot drops whatever the screen draws apart from the words.
States are left as they are, since a stored game is replayed against them.
"""

from msgspec import Struct
from msgspec.structs import replace

from shared_scoring.actions import act_or_none
from shared_scoring.catalog.blinds import BLINDS, SKIP_DOLLARS, TAGS
from shared_scoring.catalog.cards import HANDS
from shared_scoring.catalog.consumables import CONSUMABLES, SPECTRAL
from shared_scoring.catalog.jokers import JOKERS
from shared_scoring.phases import TRANSIENT
from shared_scoring.recall.seen import SeenMove, acts_as
from shared_scoring.transcript.schema import Blind, Card, Move, State

_NOW = "(now"  # how the engine begins a current value
# balatrobot's text of these stops short of the words that the screen animates.
_ANIMATED = {"j_misprint": ("23", "+0 to +23 mult, at random"), "j_oops": ("chance", "Doubles every listed chance")}


class Counts(Struct, frozen=True, kw_only=True):
    """What the game counts over a whole run, as its player could count it too."""

    hands_played: int = 0
    unused_discards: int = 0
    skips: int = 0
    last_used: str | None = None  # the name of the last Tarot or Planet
    most_played: tuple[str, ...] = ()  # the poker hands that led when the last boss fell; none where that is unknown


def counts_after(counts: Counts, made: Move, after: State) -> Counts:
    """Return the counts after one more move."""
    if made.refused or not (act := act_or_none(made.tool, made.args)):
        return counts
    move = SeenMove(made.state, act, after)
    if act.tool == "skip_blind":
        return replace(counts, skips=counts.skips + 1)
    if act.tool == "play_hand":
        return replace(
            counts,
            hands_played=counts.hands_played + 1,
            unused_discards=counts.unused_discards + after.discards_left * move.won_round,
            most_played=_leaders(after) if move.beat_boss else () if after.state in TRANSIENT else counts.most_played,
        )
    kind = CONSUMABLES.get(move.item.key) if act.tool in ("use_consumable", "pack_pick") and move.item else None
    return replace(counts, last_used=kind.name) if kind and kind.set != SPECTRAL else counts


def _leaders(state: State) -> tuple[str, ...]:
    """Return the most played poker hands. Which of a tie the game takes changes from one launch to the next."""
    most = max((hand.played or 0 for hand in state.poker_hands), default=0)
    return tuple(sorted(hand.name for hand in state.poker_hands if most and hand.played == most))


class FullTexts(Struct, frozen=True):
    """The texts of one state, as a human reads them. Without `counts`, those that need them stay as they are."""

    state: State
    counts: Counts | None

    def of_tag(self, blind: Blind) -> str | None:
        """Return the text of the tag for skipping a blind. The real game's already says what it would pay."""
        counts, tag = self.counts, TAGS.get(blind.skip_tag or "")
        if not (counts and tag and blind.skip_reward == tag.text):
            return blind.skip_reward
        dollars = {
            "Handy Tag": counts.hands_played,
            "Garbage Tag": counts.unused_discards,
            "Skip Tag": (counts.skips + 1) * SKIP_DOLLARS,
        }
        return f"{tag.text} (now ${dollars[tag.name]})" if tag.name in dollars else tag.text

    def of_blind(self, blind: Blind) -> str | None:
        """Return a boss's rule, with The Wheel's odds and The Ox's poker hand."""
        text = blind.effect or ""
        if blind.name == "The Wheel" and "#" in text:
            luck = 2 ** sum(joker.key == "j_oops" and not joker.debuff for joker in self.state.jokers)
            return BLINDS[blind.name].text.replace("1 in ", f"{luck} in ")
        if blind.name == "The Ox" and not any(hand in text for hand in HANDS):
            hands = " or ".join(self.counts.most_played if self.counts else ())
            return BLINDS[blind.name].text + (f": {hands}" if hands else "")
        return blind.effect

    def of_card(self, card: Card) -> str | None:
        """Return the text of one of the state's cards."""
        if not card.effect or _NOW in card.effect:
            return card.effect
        if card.key in _ANIMATED:
            missing, whole = _ANIMATED[card.key]
            return card.effect if missing in card.effect else whole
        now = self._current_value(card)
        return f"{card.effect.rstrip()} (now: {now})" if now else card.effect

    def _current_value(self, card: Card) -> str | None:
        """Name what The Fool would make, or what an owned Blueprint or Brainstorm copies."""
        if card.key == "c_fool":
            return (self.counts.last_used or "none") if self.counts else None
        jokers = self.state.jokers
        if card.key not in ("j_blueprint", "j_brainstorm") or not any(joker is card for joker in jokers):
            return None
        if not (copied := acts_as(jokers, card.index)):
            return "nothing"
        if not (kind := JOKERS.get(copied)):  # it is face down
            return None
        return kind.name if kind.copyable else "nothing"
