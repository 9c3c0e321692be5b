"""Drawing, adding, changing and destroying playing cards."""

from collections.abc import Iterable
from operator import attrgetter

from shared_scoring.catalog.cards import FACE_RANKS, FRONTS
from shared_scoring.game.boss import NO_BOSS
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.position import Position

_CHECKERED_SUITS = {"C": "S", "D": "H"}
_by_place = attrgetter("place")


def create_deck(run: Position) -> None:
    """Create and shuffle the cards that the run's deck begins with."""
    fronts: Iterable[str] = FRONTS
    if run.deck.key == "ERRATIC":
        fronts = sorted(run.rng.pick("erratic", FRONTS) for _ in FRONTS)
    elif run.deck.key == "ABANDONED":
        fronts = [front for front in FRONTS if front[2] not in FACE_RANKS]
    run.cards = [PlayingCard(run.new_id(), front) for front in fronts]
    if run.deck.key == "CHECKERED":
        for card in run.cards:
            card.change(_CHECKERED_SUITS.get(card.suit, card.suit), card.rank, None)
    run.starting_size = len(run.cards)
    run.pile = run.rng.shuffled("shuffle", run.cards)


def draw(run: Position, count: int, *, after_play: bool = False) -> None:
    """Move cards from the pile to the hand. The hand is sorted whenever a card is drawn, and at no other time."""
    kept = max(0, len(run.pile) - count)
    drawn = run.pile[kept:][::-1]
    del run.pile[kept:]
    if run.boss is not NO_BOSS:
        for card in drawn:
            card.face_down = run.boss.hides(run, card, after_play)
    if drawn:
        run.hand += drawn
        sort_hand(run)


def sort_hand(run: Position) -> None:
    """Sort the hand by rank, then suit."""
    run.hand.sort(key=_by_visible_place if run.keyed else _by_place)


def _by_visible_place(card: PlayingCard) -> tuple[int, ...]:
    """Place Stone cards and then face-down ones last, for a hosted game. The real one sorts by hidden faces."""
    return (2,) if card.face_down else (1,) if card.enhancement == "STONE" else card.place


def copy_card(run: Position, original: PlayingCard) -> PlayingCard:
    """Return a new card like this one, not yet in the deck."""
    card = PlayingCard(run.new_id(), original.key)
    card.first_suit = None
    card.become(original)
    return card


def add_to_hand(run: Position, cards: list[PlayingCard]) -> None:
    """Add new cards to the deck, at the end of the hand."""
    run.hand += cards
    _join_deck(run, cards)


def add_to_pile(run: Position, card: PlayingCard) -> None:
    """Add a new card to the deck, at the bottom of the pile."""
    run.pile.insert(0, card)
    _join_deck(run, [card])


def _join_deck(run: Position, cards: list[PlayingCard]) -> None:
    run.cards += cards
    update_debuffs(run, cards)
    for joker in run.acting("on_cards_added"):
        joker.on_cards_added(len(cards))


def change_card(run: Position, card: PlayingCard, *, suit: str | None = None, rank: str | None = None) -> None:
    """Give a card another suit or rank."""
    card.change(suit or card.suit, rank or card.printed_rank, card.enhancement)
    update_debuffs(run, [card])


def enhance(run: Position, card: PlayingCard, enhancement: str | None) -> None:
    """Give a card an enhancement, or take its own away."""
    card.change(card.suit, card.printed_rank, enhancement)
    update_debuffs(run, [card])


def destroy(run: Position, cards: list[PlayingCard], *, by_spectral: bool = False) -> None:
    """Take cards out of the deck for good, and tell the jokers."""
    run.hand = [card for card in run.hand if card not in cards]
    run.cards = [card for card in run.cards if card not in cards]
    for joker in run.acting("on_cards_destroyed"):
        joker.on_cards_destroyed(run, cards, by_spectral)


def update_debuffs(run: Position, cards: Iterable[PlayingCard]) -> None:
    """Ask the boss again which of these cards it debuffs."""
    debuffs = run.boss.debuffs
    for card in cards:
        card.debuffed = debuffs(run, card)
