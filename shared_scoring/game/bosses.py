"""What each boss does: one class each, overriding the hooks of `Boss`. `catalog.blinds` describes them in words."""

from shared_scoring.catalog.blinds import PLAIN_BOSS_MULT, BlindKind
from shared_scoring.catalog.cards import MAX_SELECTED
from shared_scoring.game import deck, inventory, scoring
from shared_scoring.game.boss import NO_BOSS, Boss
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.poker import PlayedHand
from shared_scoring.game.position import Position


def start_boss(run: Position, blind: BlindKind) -> None:
    """Put a boss's effect in force."""
    run.boss = BOSS_CLASSES[blind.name]()
    run.boss.set_up(run)
    deck.update_debuffs(run, run.cards)


def disable_boss(run: Position) -> None:
    """Turn the boss off in mid-round, and give back what it took."""
    boss = run.boss
    with inventory.drawing_into_new_room(run):
        lift_boss(run)
    boss.undo(run)


def lift_boss(run: Position) -> None:
    """Stop the boss's effect, and restore all that it debuffed or hid."""
    if run.boss is NO_BOSS:
        return
    run.boss, run.round.forced_card = NO_BOSS, None
    for card in run.cards:
        card.debuffed = card.face_down = False
    for joker in run.jokers:
        joker.face_down = False
        inventory.set_debuffed(run, joker, False)


class _AgainstSuit(Boss):
    suit: str

    def debuffs(self, run: Position, card: PlayingCard) -> bool:
        return card.shows_suit(self.suit, "j_smeared" in run.working)


class Club(_AgainstSuit):
    suit = "C"


class Goad(_AgainstSuit):
    suit = "S"


class Head(_AgainstSuit):
    suit = "H"


class Window(_AgainstSuit):
    suit = "D"


class Plant(Boss):
    def debuffs(self, run: Position, card: PlayingCard) -> bool:
        return card.shows_face("j_pareidolia" in run.working)


class Pillar(Boss):
    def debuffs(self, run: Position, card: PlayingCard) -> bool:
        return card.played_this_ante


class VerdantLeaf(Boss):
    def debuffs(self, run: Position, card: PlayingCard) -> bool:
        return True

    def on_joker_sold(self, run: Position) -> None:
        disable_boss(run)


class Wall(Boss):
    """The Wall and Violet Vessel, which only have a larger target."""

    def undo(self, run: Position) -> None:
        run.target /= run.blinds[run.stage].mult / PLAIN_BOSS_MULT


class Water(Boss):
    def set_up(self, run: Position) -> None:
        self.taken, run.round.discards_left = run.round.discards_left, 0

    def undo(self, run: Position) -> None:
        run.round.discards_left += self.taken


class Needle(Boss):
    def set_up(self, run: Position) -> None:
        self.taken = max(0, run.usual_hands - 1)
        run.round.hands_left -= self.taken

    def undo(self, run: Position) -> None:
        run.round.hands_left += self.taken


class Manacle(Boss):
    hand_size = -1


class Serpent(Boss):
    draws = 3


class Hook(Boss):
    def on_press(self, run: Position, cards: list[PlayingCard]) -> None:
        hooked: list[PlayingCard] = []
        for _ in range(min(2, len(run.hand))):
            hooked.append(run.rng.pick_card("hook", [card for card in run.hand if card not in hooked]))
        scoring.throw_away(run, [card for card in run.hand if card in hooked])


class Tooth(Boss):
    def on_press(self, run: Position, cards: list[PlayingCard]) -> None:
        run.money -= len(cards)


class Ox(Boss):
    def on_hand(self, run: Position, play: PlayedHand) -> None:
        if play.name == run.most_played:
            run.money, play.boss_acted = 0, True


class Arm(Boss):
    def on_hand(self, run: Position, play: PlayedHand) -> None:
        if run.levels[play.name] > 1:
            run.levels[play.name] -= 1
            play.boss_acted = True


class Flint(Boss):
    def on_base(self, run: Position, play: PlayedHand) -> None:
        play.chips, play.mult, play.boss_acted = (play.chips + 1) // 2, max(1.0, (play.mult + 1) // 2), True
        play.note("The Flint", "halves both")


class Psychic(Boss):
    def blocks(self, run: Position, play: PlayedHand) -> bool:
        return len(play.cards) < MAX_SELECTED


class Eye(Boss):
    def blocks(self, run: Position, play: PlayedHand) -> bool:
        return run.round.plays[play.name] > 1


class Mouth(Boss):
    def blocks(self, run: Position, play: PlayedHand) -> bool:
        return play.name != next(iter(run.round.plays))


class House(Boss):
    def hides(self, run: Position, card: PlayingCard, after_play: bool) -> bool:
        return not (run.round.hands_played or run.round.discards_used)


class Mark(Boss):
    def hides(self, run: Position, card: PlayingCard, after_play: bool) -> bool:
        return card.shows_face("j_pareidolia" in run.working)


class Fish(Boss):
    def hides(self, run: Position, card: PlayingCard, after_play: bool) -> bool:
        return after_play


class Wheel(Boss):
    def hides(self, run: Position, card: PlayingCard, after_play: bool) -> bool:
        return run.chance("wheel", 7)


class AmberAcorn(Boss):
    def set_up(self, run: Position) -> None:
        for joker in run.jokers:
            joker.face_down = True
        if len(run.jokers) > 1:
            for _ in range(3):
                run.jokers = run.rng.shuffled("aajk", run.jokers)
            inventory.jokers_changed(run)


class CrimsonHeart(Boss):
    def after_draw(self, run: Position, new_hand: bool) -> None:
        if new_hand and run.jokers:
            others = [joker for joker in run.jokers if not joker.debuffed] or run.jokers
            chosen = run.rng.pick_card("crimson_heart", others)
            for joker in sorted(run.jokers, key=lambda joker: joker is chosen):  # the old debuff lifts first
                inventory.set_debuffed(run, joker, joker is chosen)


class CeruleanBell(Boss):
    def after_deal(self, run: Position, dealt: list[PlayingCard]) -> None:
        """Force one of the cards dealt. Certificate's card arrives too late to be picked."""
        self._force(
            run, run.hand if len(run.hand) > len(dealt) and run.old_rule("bell_picks_certificate_card") else dealt
        )

    def after_draw(self, run: Position, new_hand: bool) -> None:
        self._force(run, run.hand)

    def _force(self, run: Position, cards: list[PlayingCard]) -> None:
        if cards and run.round.forced_card not in cards:
            run.round.forced_card = run.rng.pick_card("cerulean_bell", cards)


BOSS_CLASSES: dict[str, type[Boss]] = {
    "The Arm": Arm,
    "The Club": Club,
    "The Eye": Eye,
    "The Fish": Fish,
    "The Flint": Flint,
    "The Goad": Goad,
    "The Head": Head,
    "The Hook": Hook,
    "The House": House,
    "The Manacle": Manacle,
    "The Mark": Mark,
    "The Mouth": Mouth,
    "The Needle": Needle,
    "The Ox": Ox,
    "The Pillar": Pillar,
    "The Plant": Plant,
    "The Psychic": Psychic,
    "The Serpent": Serpent,
    "The Tooth": Tooth,
    "The Wall": Wall,
    "The Water": Water,
    "The Wheel": Wheel,
    "The Window": Window,
    "Amber Acorn": AmberAcorn,
    "Cerulean Bell": CeruleanBell,
    "Crimson Heart": CrimsonHeart,
    "Verdant Leaf": VerdantLeaf,
    "Violet Vessel": Wall,
}
