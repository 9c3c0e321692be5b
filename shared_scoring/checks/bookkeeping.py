"""Keeps the ledger, which is the checks' memory of what no state shows.

How it works. A state does not show the tags held, the cards already dealt or the last round's payout, yet each can
explain a later change. So every step passes through three stages. `anticipate` enters what the move itself may already
have caused, the checks read the ledger, and `record` enters what the next state showed. A step that the engine
reproduced skips only the middle stage.

Most entries are allowances. Skipping a blind for an Economy Tag adds the most that it can pay to `tag_money`, the money
check lets a gain use that much, and `record` takes off what was seen to arrive. An allowance lapses at the last moment
when the game could still pay it. Where the states leave doubt, it is granted in full and spent only when that is
certain. So an error here can let a forgery through to the replay, but should never refuse an honest game.
"""

from shared_scoring.catalog.blinds import BOSS_STAGE, ECONOMY_LIMIT, ORBITAL_LEVELS, SKIP_DOLLARS, TAGS, TOP_UP_JOKERS
from shared_scoring.catalog.consumables import PLANET
from shared_scoring.catalog.items import list_price
from shared_scoring.catalog.shop import PACKS
from shared_scoring.checks import goods, money
from shared_scoring.checks.blinds import likely_blind, next_statuses
from shared_scoring.checks.hand import ALTER_THE_DECK
from shared_scoring.checks.shop import shelves_after_purchase
from shared_scoring.checks.step import IDLE, UNSEEN, Ledger, Step, newly_shown
from shared_scoring.phases import HAND, PACK, ROUND_EVAL, SHOP
from shared_scoring.transcript.facts import FACE_DOWN, PLAYING_CARD_KEYS, CardFacts

_MIXED_DECKS = ("ABANDONED", "CHECKERED", "ERRATIC")
_ALTER_CARDS_UNAIMED = ("c_familiar", "c_grim", "c_incantation", "c_sigil", "c_ouija", "c_immolate", "c_ectoplasm")
_TAGS_LAND_ON = (IDLE.tool, "skip_blind", "select_blind")  # moves that give nothing of their own
_VALUE_PER_ROUND = {"j_egg": 3, "j_gift": 1}


def new_ledger(deck: str, stake: str) -> Ledger:
    """Return the ledger that a run begins with."""
    return Ledger(deck, stake, plain_deck=deck not in _MIXED_DECKS)


def anticipate(step: Step) -> None:
    """Note what the move itself may already show in the next state: a skip's tag, and an altered deck."""
    ledger = step.ledger
    if step.tool == "skip_blind":
        _gain_tag(step)
    if ledger.plain_deck:
        used, taken = step.used, step.bought or step.picked
        ledger.plain_deck = not (
            (used and used.set != PLANET and (used.targets or used.key in _ALTER_CARDS_UNAIMED))
            or (taken and taken.key in PLAYING_CARD_KEYS)
            or any(joker.key in ALTER_THE_DECK for joker in step.after.jokers + step.jokers)
        )


def record(step: Step) -> None:
    """Bring the ledger up to date with a step that has passed its checks."""
    ledger, after = step.ledger, step.after
    if step.tool in _TAGS_LAND_ON:
        _collect_tags(step)
    if step.tool == "select_blind":
        ledger.blind_name = blind.name if (blind := after.blind or step.before.blind) else likely_blind(step).name
        ledger.dealt, ledger.reroll_bent = set(), False
    elif step.tool == "cash_out":
        _cash_out(step)
    elif step.before.phase == HAND:
        _play(step)
    if PACK in (step.before.phase, after.phase) or SHOP in (step.before.phase, after.phase):
        _shop(step)
    if after.phase == HAND and ledger.plain_deck:
        ledger.dealt.update([card.key for card in after.hand])
    if step.act is UNSEEN or goods.copies_a_joker(step):
        ledger.kept_slots = goods.slots_kept_after_copy(step)
    if after.jokers is not step.before.jokers or step.tool == "select_blind":
        ledger.reroll_bent |= any(joker.key == "j_chaos" for joker in step.jokers + after.jokers)
        hidden = FACE_DOWN in after.jokers
        ledger.jokers = ledger.jokers + newly_shown(step.before.jokers, after.jokers) if hidden else after.jokers
    if after.blind and (after.blind != step.before.blind or after.blinds != step.before.blinds or step.act is IDLE):
        ledger.shown_blinds |= {blind.type: (blind.name, blind.tag) for blind in after.blinds or (after.blind,)}
    ledger.double_tags += step.may_have_sold("j_diet_cola")
    ledger.stage, ledger.statuses = next_statuses(step)
    if step.act is not IDLE:
        ledger.previous = step


def _gain_tag(step: Step) -> None:
    """Enter all that a skip's tag may give. A client need not say which tag it was, and then it may have been any."""
    ledger, blind = step.ledger, step.before.blind
    tags = [TAGS[blind.tag]] if blind and blind.tag else list(TAGS.values())
    ledger.skips += 1
    dollars = {
        "Handy Tag": ledger.hands_played,
        "Garbage Tag": ledger.unused_discards,
        "Skip Tag": ledger.skips * SKIP_DOLLARS,
        "Economy Tag": ECONOMY_LIMIT,
    }
    copies, names = 1 + ledger.double_tags, {tag.name for tag in tags}
    ledger.double_tags = copies if "Double Tag" in names else 0
    ledger.tag_money += copies * max(dollars.get(name, 0) for name in names)
    ledger.tag_jokers += copies * TOP_UP_JOKERS * ("Top-up Tag" in names)
    ledger.tag_levels += copies * ORBITAL_LEVELS * ("Orbital Tag" in names)
    ledger.boss_tags += copies * ("Boss Tag" in names)
    ledger.juggle_tags += copies * ("Juggle Tag" in names)
    ledger.investment_tags += copies * ("Investment Tag" in names)
    ledger.pack_tags += copies * any(tag.pack for tag in tags)
    ledger.tag_picks += copies * max(PACKS[tag.pack].picks if tag.pack else 0 for tag in tags)
    ledger.shop_tags += copies * any(tag.in_shop for tag in tags)


def _collect_tags(step: Step) -> None:
    """Take off the ledger what tags have been seen to give."""
    ledger, before, after = step.ledger, step.before, step.after
    if ledger.tag_money:
        ledger.tag_money = max(0, ledger.tag_money - max(0, after.money - before.money))
    if ledger.tag_levels and len(before.levels) == len(after.levels):
        gained = sum(new.level - old.level for old, new in zip(before.levels, after.levels, strict=True))
        ledger.tag_levels = max(0, ledger.tag_levels - gained)


def _play(step: Step) -> None:
    ledger, after = step.ledger, step.after
    ledger.hands_played += step.tool == "play_hand"
    ledger.boss_disabled |= step.tool == "shop_sell" and step.boss_may_be_disabled
    if after.phase == ROUND_EVAL:
        ledger.saved = after.chips < step.before.target
        ledger.unused_discards += max(after.discards_left, step.before.discards_left)
        ledger.value_gained += sum(_VALUE_PER_ROUND.get(joker.key, 0) for joker in step.jokers + after.jokers)
        ledger.bosses_beaten += step.beats_boss
        ledger.double_tags += step.beats_boss and ledger.deck == "ANAGLYPH"
        ledger.boss_disabled = False
        ledger.juggle_tags = ledger.tag_money = ledger.tag_jokers = ledger.tag_levels = 0


def _cash_out(step: Step) -> None:
    ledger = step.ledger
    ledger.last_payout = money.payout(step)
    if ledger.stage == BOSS_STAGE:
        ledger.shown_blinds, ledger.boss_tags, ledger.investment_tags = {}, 0, 0


def _shop(step: Step) -> None:
    ledger, before, after = step.ledger, step.before, step.after
    ledger.rerolls += step.tool == "shop_reroll"
    ledger.tag_picks -= step.tool == "pack_pick" and not ledger.pack_from_shop
    if ledger.shop_tags:
        # Any shop tag is spent by a shop that stocks a plain joker. One shop is only sure to spend one tag.
        stocked = (card for card in after.shop_cards if card.key.startswith("j_"))
        ledger.shop_tag_spent |= any(not card.price or _is_plain(step, card) for card in stocked)
    if step.tool == "next_round":
        ledger.shop_tags -= ledger.shop_tag_spent
        ledger.shop_tag_spent, ledger.rerolls, ledger.stock, ledger.pack_from_shop = False, 0, None, False
    if (bought := step.bought) and bought.key in PACKS:
        ledger.pack_from_shop, ledger.picks_left = True, PACKS[bought.key].picks
        ledger.stock = shelves_after_purchase(step)
    elif after.phase == PACK and before.phase != PACK:
        ledger.pack_from_shop = False
        ledger.pack_tags -= 1
    elif step.picked and ledger.picks_left:
        ledger.picks_left -= 1


def _is_plain(step: Step, joker: CardFacts) -> bool:
    """Tell whether a joker has no edition, by its price too, since balatrobot is reported to leave one out at times."""
    return not joker.edition and joker.price == list_price(joker.key, None, step.limits.discount)
