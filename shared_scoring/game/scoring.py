"""What played and discarded cards set off, in the game's order."""

from shared_scoring.catalog.blinds import MOST_CHIPS
from shared_scoring.catalog.cards import GOLD_DOLLARS, HANDS, LUCKY_DOLLARS
from shared_scoring.catalog.consumables import PLANET_OF, TAROT
from shared_scoring.game import deck, inventory
from shared_scoring.game.cards import Item, PlayingCard
from shared_scoring.game.poker import PlayedHand, identify
from shared_scoring.game.position import Position


def score_hand(run: Position, cards: list[PlayingCard], *, explain: bool) -> PlayedHand:
    """Score a play and add it to the round's chips. `cards` have left the hand, and are in hand order."""
    for joker in run.acting("on_press"):
        joker.on_press(run)
    run.boss.on_press(run, cards)
    play = PlayedHand(cards, identify(cards, run.working, run.old_rule), explain=explain)
    run.last_hand = play.name
    run.plays[play.name] += 1
    run.round.plays[play.name] = run.round.plays.get(play.name, 0) + 1

    if run.boss.blocks(run, play):
        play.note(run.blinds[run.stage].name, f"blocks {play.name}")
        for joker in run.acting("on_blocked"):
            joker.on_blocked(run, play)
    else:
        run.boss.on_hand(run, play)
        for joker in run.acting("before"):
            joker.before(run, play)
        _base(run, play)
        _scoring_cards(run, play)
        _held_cards(run, play)
        _jokers(run, play)
        _total(run, play)
        _destroy_cards(run, play)

    for joker in run.acting("after"):
        joker.after(run, play)
    inventory.keep_promises(run)
    run.money += play.earned
    return play


def _base(run: Position, play: PlayedHand) -> None:
    level = run.levels[play.name]
    play.chips, play.mult = map(float, HANDS[play.name].at_level(level))
    if play.terms is not None:
        play.note(play.name, f"level {level}")
    run.boss.on_base(run, play)


def _scoring_cards(run: Position, play: PlayedHand) -> None:
    retriggering, reacting = run.acting("retriggers"), run.acting("on_card")
    for card in play.scoring:
        if card.debuffed:
            play.boss_acted = True
            play.note(card.key, "is debuffed")
            continue
        triggers = 2 if card.seal == "RED" else 1
        for joker in retriggering:
            triggers += joker.retriggers(run, play, card)
        for _ in range(triggers):
            play.lucky = False
            play.add_chips(card, card.chips)
            if card.enhancement or card.seal or card.edition:
                _modifiers(run, play, card)
            for joker in reacting:
                joker.on_card(run, play, card)


def _modifiers(run: Position, play: PlayedHand, card: PlayingCard) -> None:
    if card.enhancement == "MULT":
        play.add_mult(card, 4, "Mult Card")
    elif card.enhancement == "LUCKY":
        if run.chance("lucky_mult", 5):
            play.add_mult(card, 20, "Lucky Card")
            play.lucky = True
        if run.chance("lucky_money", 15):
            play.earn(card, LUCKY_DOLLARS, "Lucky Card")
            play.lucky = True
    if card.seal == "GOLD":
        play.earn(card, GOLD_DOLLARS, "Gold Seal")
    if card.enhancement == "GLASS":
        play.times(card, 2, "Glass Card")
    _adding_edition(play, card)
    _multiplying_edition(play, card)


def _adding_edition(play: PlayedHand, item: Item) -> None:
    if item.edition == "FOIL":
        play.add_chips(item, 50, "Foil")
    elif item.edition == "HOLO":
        play.add_mult(item, 10, "Holographic")


def _multiplying_edition(play: PlayedHand, item: Item) -> None:
    if item.edition == "POLYCHROME":
        play.times(item, 1.5, "Polychrome")


def held_triggers(run: Position, card: PlayingCard) -> int:
    """Return how many times a card left in hand triggers."""
    return 1 + (card.seal == "RED") + sum([joker.held_retriggers() for joker in run.acting("held_retriggers")])


def _held_cards(run: Position, play: PlayedHand) -> None:
    reacting = run.acting("on_held")

    def trigger(card: PlayingCard) -> bool:
        acted = card.enhancement == "STEEL"
        if acted:
            play.times(card, 1.5, "Steel Card")
        for joker in reacting:
            acted |= joker.on_held(run, play, card)
        return acted

    for card in run.hand:
        if (reacting or card.enhancement) and not card.debuffed and trigger(card):
            for _ in range(held_triggers(run, card) - 1):
                trigger(card)


def _jokers(run: Position, play: PlayedHand) -> None:
    watching = run.acting("after_joker")
    for joker in run.jokers:
        has_edition = joker.edition and not joker.debuffed
        if has_edition:
            _adding_edition(play, joker)
        if "main" in joker.possible_hooks and (source := joker.source(run, "main")):
            source.main(run, play)
        for watcher in watching:
            watcher.after_joker(play, joker)
        if has_edition:
            _multiplying_edition(play, joker)


def _total(run: Position, play: PlayedHand) -> None:
    if "v_observatory" in run.vouchers:
        for card in run.consumables:
            if card.key == PLANET_OF[play.name]:
                play.times(card, 1.5, "Observatory")
    if run.deck.key == "PLASMA":
        play.chips = play.mult = _floor((play.chips + play.mult) / 2)
        play.note("Plasma Deck", "balances them")
    play.total = _floor(play.chips * play.mult)
    run.round.chips = min(run.round.chips + play.total, MOST_CHIPS)


def _floor(amount: float) -> float:
    return amount // 1 if amount < MOST_CHIPS else MOST_CHIPS


def _destroy_cards(run: Position, play: PlayedHand) -> None:
    destroyers, destroyed = run.acting("destroys"), []
    for card in play.scoring if destroyers else [card for card in play.scoring if card.enhancement == "GLASS"]:
        taken = any(joker.destroys(run, play, card) for joker in destroyers)
        if (card.enhancement == "GLASS" and not card.debuffed and run.chance("glass", 4)) or taken:
            destroyed.append(card)
    if destroyed:
        deck.destroy(run, destroyed)


def throw_away(run: Position, cards: list[PlayingCard]) -> None:
    """Discard cards, for the player or The Hook. `cards` are in hand order."""
    for card in cards:
        if card.seal == "PURPLE" and not card.debuffed:
            inventory.promise_consumable(run, TAROT, "8ba")
        for joker in run.acting("on_discard"):
            joker.on_discard(run, card, cards)
    run.hand = [card for card in run.hand if card not in cards]
    inventory.keep_promises(run)
