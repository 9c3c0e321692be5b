"""The most and the least that play can earn."""

from shared_scoring.catalog.blinds import BLINDS, BOSS_STAGE
from shared_scoring.catalog.cards import GOLD_DOLLARS, LUCKY_DOLLARS
from shared_scoring.catalog.consumables import HERMIT_LIMIT, IMMOLATE_DOLLARS, PLANET_OF, TEMPERANCE_LIMIT
from shared_scoring.catalog.decks import DECKS, INTEREST_STEP, STAKES
from shared_scoring.catalog.prices import RENT
from shared_scoring.catalog.tags import INVESTMENT_DOLLARS
from shared_scoring.checks.step import COPIERS, Step
from shared_scoring.transcript.facts import FACE_DOWN, CardFacts

Range = tuple[int, int]

# Dollars that a joker can pay: each time a played card scores, once a play, and for each card discarded.
_PER_TRIGGER = {"j_business": 2, "j_rough_gem": 1, "j_ticket": 4}
_PER_PLAY = {"j_todo_list": 4, "j_matador": 8}
_PER_DISCARDED = {"j_mail": 5}
_PER_DISCARD = {"j_faceless": 5, "j_trading": 3}
_RETRIGGERS = {"j_dusk": 1, "j_hack": 1, "j_selzer": 1, "j_sock_and_buskin": 1, "j_hanging_chad": 2}
_MOST_NINES = 200


def play_income(step: Step) -> Range:
    before = step.before
    forced = step.against("Cerulean Bell")  # any card in hand may have joined the play
    played = list(before.hand) if forced else step.chosen
    triggers = 2 + _sum(step, _RETRIGGERS)  # once, and again for a Red seal
    most = triggers * sum(_card_dollars(card) + _sum(step, _PER_TRIGGER) for card in played) + _sum(step, _PER_PLAY)
    most += step.acting("j_reserved_parking") * (len(before.hand) + step.acting("j_dna")) * _held_triggers(step)
    least = -len(played) if step.against("The Tooth") else 0
    if step.against("The Hook"):
        most += discard_income(step, cards=2)[1]
    if step.against("The Ox"):
        least, most = min(0, -before.money), most + max(0, -before.money)
    return least, most


def discard_income(step: Step, cards: int) -> Range:
    return 0, cards * _sum(step, _PER_DISCARDED) + _sum(step, _PER_DISCARD)


def round_end_income(step: Step) -> Range:
    """Gold cards pay and rentals charge before the payout is shown."""
    gold = sum(card.enhancement == "GOLD" or card is FACE_DOWN for card in step.before.hand) + step.acting("j_dna")
    rentals = sum(joker.rental for joker in step.jokers + step.after.jokers)
    return -RENT * rentals, GOLD_DOLLARS * gold * _held_triggers(step)


def consumable_income(step: Step, key: str) -> Range:
    money, jokers = step.before.money, step.before.jokers
    if key == "c_temperance" and FACE_DOWN in jokers:
        return 0, TEMPERANCE_LIMIT
    dollars = {
        "c_hermit": max(0, min(money, HERMIT_LIMIT)),
        "c_temperance": min(sum(joker.price for joker in jokers), TEMPERANCE_LIMIT),
        "c_immolate": IMMOLATE_DOLLARS,
        "c_wraith": -money,
    }.get(key, 0)
    return dollars, dollars


def payout(step: Step) -> Range:
    """What the round that is being cashed out is due."""
    state, ledger = step.before, step.ledger
    deck = DECKS[ledger.deck]
    reward = BLINDS[ledger.blind_name].dollars if ledger.stage or STAKES[ledger.stake].small_blind_pays else 0
    interest = min(max(0, state.money) // INTEREST_STEP, step.limits.interest_cap)
    sure = state.hands_left * deck.dollars_per_hand + state.discards_left * deck.dollars_per_discard + interest
    least, most = sure + (0 if ledger.saved else reward), sure + reward
    if ledger.stage == BOSS_STAGE:
        most += ledger.investment_tags * INVESTMENT_DOLLARS
    jokers_pay = {
        "j_golden": 4,
        "j_to_the_moon": interest,
        "j_delayed_grat": 2 * state.discards_left,
        "j_rocket": 1 + 2 * ledger.bosses_beaten,
        "j_satellite": len(PLANET_OF),
        "j_cloud_9": 4 if ledger.plain_deck else _MOST_NINES,
    }
    return least, most + sum(jokers_pay.get(joker.key, 0) for joker in step.jokers)


def _card_dollars(card: CardFacts) -> int:
    unknown = card is FACE_DOWN
    return GOLD_DOLLARS * (unknown or card.seal == "GOLD") + LUCKY_DOLLARS * (unknown or card.enhancement == "LUCKY")


def _held_triggers(step: Step) -> int:
    return 2 + step.acting("j_mime")


def _sum(step: Step, table: dict[str, int]) -> int:
    """The table's figure over all jokers, with every copier taken to be copying the best of them."""
    figures = [table[joker.key] for joker in step.jokers if joker.key in table]
    return sum(figures) + max(figures) * step.held(*COPIERS) if figures else 0
