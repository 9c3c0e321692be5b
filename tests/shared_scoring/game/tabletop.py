"""A game with chosen cards, jokers and rolls. Moves return the table, so that they chain.

Keys are written without their prefix, and cards as suit and rank: `"blueprint joker+foil"`, `"SK H2+glass+redseal"`.
"""

from shared_scoring.actions import Act
from shared_scoring.catalog.blinds import BOSS_STAGE, BOSSES
from shared_scoring.catalog.cards import EDITIONS
from shared_scoring.catalog.shop import PACKS
from shared_scoring.game import Game, deck, inventory, packs, pools
from shared_scoring.game.cards import Item
from shared_scoring.game.rng import Streams

SEED = "AAAAAAA"
OUT_OF_REACH = 1e12
LAST = 0.9999  # a roll that fails every chance, and picks the last option


class LoadedStreams(Streams):
    """The streams in `rolls` give one number for ever, or those of a list in turn."""

    def __init__(self, seed, rolls):
        super().__init__(seed)
        self.rolls = {name: list(roll) if isinstance(roll, list) else roll for name, roll in rolls.items()}
        self.used = []

    def roll(self, name):
        self.used.append(name)
        loaded = self.rolls.get(name)
        if loaded is None:
            return super().roll(name)
        return loaded.pop(0) if isinstance(loaded, list) else loaded

    def pick(self, name, options):
        return options[int(self.roll(name) * len(options))]


def mark(item, marks):
    for name in map(str.upper, marks):
        if name in EDITIONS:
            item.edition = name
        elif name.endswith("SEAL"):
            item.seal = name.removesuffix("SEAL")
        elif name in ("ETERNAL", "RENTAL"):
            setattr(item, name.lower(), True)
        elif name == "PERISHED":
            item.perishable, item.debuffed = 0, True
        elif name == "PERISHABLE":
            item.perishable = 5
        else:
            item.change(item.suit, item.printed_rank, name)
    return item


def written(item):
    name = item.key[2:] if item.key[0].islower() else item.key.replace("_", "")
    marks = (item.enhancement, item.edition, item.seal and f"{item.seal}seal")
    return "+".join([name, *(mark.lower() for mark in marks if mark)])


def row(items):
    return " ".join(map(written, items))


class Table:
    """Starts at the blind choice. A move that needs a round selects the blind first, and puts its target far off."""

    def __init__(self, jokers="", *, deck="RED", stake="WHITE", boss=None, seed=SEED, hand_order=(), **rolls):
        """`rolls` may also hold the engine's `rules` and `version`."""
        engine = {name: rolls.pop(name) for name in ("rules", "version") if name in rolls}
        self.game = Game(seed, deck, stake, hand_order, **engine)
        self.run = self.game.run
        self.run.rng = LoadedStreams(seed, rolls)
        if boss:
            self.run.stage, self.run.blinds[BOSS_STAGE] = BOSS_STAGE, BOSSES[boss]
        self.give(jokers)

    def give(self, jokers):
        for key, *marks in (joker.split("+") for joker in jokers.split()):
            inventory.add_joker(self.run, mark(pools.make_joker(self.run, f"j_{key}"), marks))
        return self

    def hold(self, consumables):
        self.run.consumables += [pools.make_consumable(self.run, f"c_{key}") for key in consumables.split()]
        return self

    def set(self, **values):
        for name, value in values.items():
            setattr(self.run.round if hasattr(self.run.round, name) else self.run, name, value)
        return self

    def do(self, tool, times=1, **arguments):
        for _ in range(times):
            self.game.apply(Act(tool, **arguments))
        return self

    def select(self):
        return self.do("select_blind")

    def start(self):
        return self.select().set(target=OUT_OF_REACH) if self.run.phase == "BLIND_SELECT" else self

    def deal(self, cards):
        """Turns cards of the deck into these, oldest on the left, and makes them the whole hand."""
        run, wanted = self.start().run, [card.split("+") for card in cards.split()]
        loose = run.pile + run.hand
        run.hand, run.pile = sorted(loose[: len(wanted)], key=lambda card: card.id), loose[len(wanted) :]
        for card, (front, *marks) in zip(run.hand, wanted, strict=True):
            card.change(*front, None)
            mark(card, marks)
        deck.update_debuffs(run, run.hand)
        return self

    def play(self, cards="S2", held="", times=1):
        for _ in range(times):
            self.deal(f"{cards} {held}").do("play_hand", cards=tuple(range(len(cards.split()))))
        return self

    def discard(self, cards="S2", times=1):
        for _ in range(times):
            self.deal(cards).do("discard", cards=tuple(range(len(cards.split()))))
        return self

    def use(self, key, *targets):
        return self.hold(key).do("use_consumable", consumable=len(self.run.consumables) - 1, cards=targets)

    def sell(self, place=0):
        """Does nothing if there is no joker there, so that a scenario can be run without its joker."""
        return self.do("shop_sell", joker=place) if place < len(self.run.jokers) else self

    def win(self, held=""):
        return self.start().set(target=1, chips=1).play(held=held)

    def shop(self):
        return self.win().do("cash_out")

    def rounds(self, count):
        """Wins so many rounds, against bosses that only have a larger target, and stops at the blind choice."""
        for _ in range(count):
            self.run.blinds[BOSS_STAGE] = BOSSES["The Wall"]
            self.shop().do("next_round")
        return self

    def skip(self, tag="Juggle Tag"):
        self.run.blind_tags[self.run.stage] = tag
        return self.do("skip_blind")

    def redeem(self, vouchers):
        """Buys them at no cost, in the present shop or the next."""
        run = self.run if self.run.shop else self.shop().run
        for key in vouchers.split():
            run.shop.vouchers.insert(0, Item(run.new_id(), f"v_{key}"))
            run.shop.vouchers[0].free = True
            self.do("shop_buy", voucher=0)
        return self

    def open(self, pack):
        packs.open_pack(self.run, PACKS[f"p_{pack}"])
        return self

    @property
    def score(self):
        return self.game.last_play.chips, self.game.last_play.mult

    @property
    def money(self):
        return self.run.money

    @property
    def round(self):
        return self.run.round

    @property
    def hand(self):
        return row(self.run.hand)

    @property
    def jokers(self):
        return row(self.run.jokers)

    @property
    def consumables(self):
        return row(self.run.consumables)
