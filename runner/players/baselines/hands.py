"""How `greedy` plays a round: score if that is enough, and otherwise draw to the most promising hand."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import comb
from typing import NamedTuple

from runner.players.baselines.baseline import move
from runner.players.baselines.estimate import Estimate, plain_card
from runner.players.baselines.plays import PossiblePlay, has_suit, play_of, plays, runs, value_of
from shared_scoring.catalog.cards import FRONTS, MAX_SELECTED, RANK_VALUES, SUITS
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import Card, State

_IMAGINED = 100  # above the index of any real card


class Draw(NamedTuple):
    keep: Sequence[Card]
    wanted: Sequence[str]  # keys of cards that would complete it
    outs: int  # how many such cards the deck may still hold


def play_or_discard(state: State) -> Decision:
    hand, estimate = state.hand_cards, Estimate(state, state.jokers)
    best = max(plays(hand, [joker.key for joker in state.jokers if not joker.debuff]), key=estimate.score)
    score, needed = estimate.score(best), state.score.target - state.score.chips
    can_discard = "discard" in state.legal_actions

    unseen = _unseen(state)
    tries = min(state.discards_left, 2) if can_discard else 1
    hopes = [(*_promise(draw, state, estimate, unseen.total(), tries), draw.keep) for draw in _draws(hand, unseen)]
    promise, aim, keep = max(hopes, key=lambda hope: hope[0], default=(0.0, best.name, best.cards))

    on_course = score * max(1, state.hands_left - 1) >= needed and len(best.scoring) == MAX_SELECTED
    worth_drawing = score < needed and not on_course and (promise > score or state.hands_left == 1)
    if can_discard and worth_drawing and (thrown := _least_useful(hand, keep)[:MAX_SELECTED]):
        return move("discard", f"Draw toward {aim}.", cards=sorted(card.index for card in thrown))
    return move("play_hand", f"{best.name} should score about {score:.0f}.", cards=_padded(best, hand, keep))


def _padded(play: PossiblePlay, hand: Sequence[Card], keep: Sequence[Card]) -> list[int]:
    """Spare cards go along for nothing, and The Psychic wants five."""
    cards = (*play.cards, *_least_useful(hand, keep), *reversed(keep))
    return sorted(list(dict.fromkeys(card.index for card in cards))[:MAX_SELECTED])


def _least_useful(hand: Sequence[Card], keep: Sequence[Card]) -> list[Card]:
    """A forced card comes first, since it goes whether chosen or not."""
    rest = [card for card in hand if card.forced or card not in keep]
    return sorted(rest, key=lambda card: (not card.forced, not card.debuff, bool(card.enhancement), value_of(card)))


def _unseen(state: State) -> Counter[str]:
    """The deck less the hand. Cards already played this round are not remembered."""
    deck = [entry.partition(":")[0] for entry in state.deck_cards.split()] if state.deck_cards else FRONTS
    return Counter(deck) - Counter(card.key for card in state.hand_cards)


def _draws(hand: Sequence[Card], unseen: Counter[str]) -> Iterator[Draw]:
    cards = sorted((card for card in hand if value_of(card) and not card.forced), key=value_of, reverse=True)
    for suit in SUITS:
        suited = [card for card in cards if has_suit(card, suit)]
        # Where the boss debuffs a suit, the cards still to come are no better than those held.
        if 2 <= len(suited) < MAX_SELECTED and not all(card.debuff for card in suited):
            fresh = [f"{suit}_{rank}" for rank in "9J47K2" if all(card.rank != rank for card in suited)]
            outs = sum(count for key, count in unseen.items() if key[0] == suit)
            yield Draw(suited, fresh[: MAX_SELECTED - len(suited)], outs)

    def left(*ranks: str | None) -> int:
        return sum(unseen[f"{suit}_{rank}"] for suit in SUITS for rank in ranks)

    sets = [(rank, count) for rank, count in Counter(card.rank for card in cards).most_common(2) if count > 1]
    ranks = [rank for rank, _ in sets]
    if 0 < sum(count for _, count in sets) < MAX_SELECTED:
        yield Draw([card for card in cards if card.rank in ranks], [f"S_{ranks[0]}"], left(*ranks))
    for run in runs(cards):
        if len(run) == MAX_SELECTED - 1:
            held = {value_of(card) for card in run}
            ends = [rank for rank, value in RANK_VALUES.items() if _is_straight(held | {value})]
            yield Draw(run, [f"{'H' if run[0].suit == 'S' else 'S'}_{ends[0]}"], left(*ends))


def _is_straight(values: set[int]) -> bool:
    return len(values) == MAX_SELECTED and (max(values) - min(values) == 4 or values == {14, 2, 3, 4, 5})


def _promise(draw: Draw, state: State, estimate: Estimate, pile: int, tries: int) -> tuple[float, str]:
    """The completed hand's score times the chance of drawing it, and its name."""
    made = play_of([*draw.keep, *(plain_card(key, _IMAGINED + place) for place, key in enumerate(draw.wanted))])
    drawn = min(pile, tries * min(MAX_SELECTED, len(state.hand_cards) - len(draw.keep)))
    misses = sum(
        comb(draw.outs, hits) * comb(pile - draw.outs, drawn - hits) for hits in range(min(len(draw.wanted), drawn + 1))
    )
    return estimate.score(made) * (1 - misses / comb(pile, drawn)), made.name
