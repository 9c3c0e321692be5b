"""A quick player for making test games. It reads the engine directly, which no real player may."""

from itertools import combinations

from shared_scoring.actions import Act
from shared_scoring.catalog.cards import HANDS
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.game.poker import identify


def _worth(run, indices):
    hand = identify([run.hand[index] for index in indices], run.working)
    chips, mult = HANDS[hand.name].at_level(run.levels[hand.name])
    return (chips + sum(card.chips for card in hand.scoring if not card.debuffed)) * mult


def _in_round(run, random):
    size = min(len(run.hand), 9)
    best = max(combinations(range(size), min(5, size)), key=lambda indices: _worth(run, indices))
    suits = [card.suit for card in run.hand]
    off_suit = tuple(index for index, suit in enumerate(suits) if suit != max(sorted(suits), key=suits.count))[:5]
    if run.round.discards_left and off_suit and _worth(run, best) < 200:
        yield Act("discard", cards=off_suit)
    yield Act("play_hand", cards=best)


def _targets(run, card, random):
    wanted = CONSUMABLES[card.key].targets if card.key in CONSUMABLES else None
    return tuple(random.sample(range(len(run.hand)), min(len(run.hand), random.choice(wanted)))) if wanted else ()


def _uses(run, random):
    for index, card in enumerate(run.consumables):
        yield Act("use_consumable", consumable=index, cards=_targets(run, card, random))


def _picks(run, random):
    for index in random.sample(range(len(run.pack.cards)), len(run.pack.cards)):
        yield Act("pack_pick", card=index, targets=_targets(run, run.pack.cards[index], random))
    yield Act("pack_pick", skip=True)


def sensible_moves(run, random):
    """Moves in order of preference; the last is always legal."""
    if run.phase == "SELECTING_HAND":
        yield from _uses(run, random)
        yield from _in_round(run, random)
    elif run.phase == "SHOP":
        yield from (Act("shop_buy", card=index) for index in range(len(run.shop.cards)))
        if run.money > 10:
            yield Act("shop_buy", pack=0)
            yield Act("shop_buy", voucher=0)
            if run.joker_room <= 0 and random.random() < 0.15:
                yield Act("shop_sell", joker=0)
            yield Act("shop_reroll")
        yield Act("next_round")
    elif run.pack:
        yield from _picks(run, random)
    else:
        yield Act("cash_out" if run.phase == "ROUND_EVAL" else "select_blind")


def random_moves(run, random):
    """Any kind of move, in any phase, and then one that gets on with the game."""

    def some(row):
        return tuple(random.sample(range(len(row)), random.randint(0, min(5, len(row)))))

    def order(row):
        return tuple(random.sample(range(len(row)), len(row)))

    index = random.randrange(3)
    options = [
        (0.3, lambda: Act("skip_blind")),
        (0.06, lambda: Act("shop_sell", joker=random.randrange(6))),
        (0.03, lambda: Act("shop_sell", consumable=index)),
        (0.4, lambda: random.choice([*_uses(run, random), Act("shop_reroll")])),
        (0.04, lambda: Act("rearrange_jokers", order=order(run.jokers))),
        (0.02, lambda: Act("rearrange_hand", order=order(run.hand))),
        (0.02, lambda: Act("rearrange_consumables", order=order(run.consumables))),
        (0.7, lambda: Act("shop_buy", card=index)),
        (0.4, lambda: Act("shop_buy", pack=index)),
        (0.4, lambda: Act("shop_buy", voucher=index)),
        (0.35, lambda: Act("discard", cards=some(run.hand))),
        (0.1, lambda: Act("pack_pick", skip=True)),
        (1.0, lambda: Act("play_hand", cards=some(run.hand) or (0,))),
    ]
    yield from (make() for chance, make in options if random.random() < chance)
    yield from _picks(run, random) if run.pack else map(Act, ("cash_out", "select_blind", "next_round"))
