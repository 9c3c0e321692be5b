"""A round, from selecting its blind to fixing its payout."""

from operator import attrgetter

from shared_scoring.catalog.blinds import (
    CURRENT,
    DEFEATED,
    FINAL_ANTE,
    INVESTMENT_DOLLARS,
    JUGGLE_HAND_SIZE,
    blind_target,
)
from shared_scoring.catalog.cards import GOLD_DOLLARS, SUITS
from shared_scoring.catalog.consumables import PLANET_OF
from shared_scoring.catalog.decks import INTEREST_STEP
from shared_scoring.catalog.items import RENT
from shared_scoring.game import bosses, deck, inventory, pools, scoring, tags
from shared_scoring.game.cards import PlayingCard
from shared_scoring.game.joker import Joker
from shared_scoring.game.poker import PlayedHand
from shared_scoring.game.position import Position, RoundCounters
from shared_scoring.game.rng import oldest_first
from shared_scoring.game.shop import update_reroll_cost
from shared_scoring.phases import GAME_OVER, HAND, ROUND_EVAL


def select_blind(run: Position) -> None:
    """Start a round: set its counters, let the boss and the jokers act, shuffle and deal."""
    blind = run.blinds[run.stage]
    run.round_number += 1
    run.statuses[run.stage] = CURRENT
    run.target = blind_target(blind, run.ante, run.deck.key, run.stake.key)
    run.round = RoundCounters(max(1, run.usual_hands), max(0, run.usual_discards), 0, run.count_working("j_chaos"))
    update_reroll_cost(run)
    if run.on_boss:
        bosses.start_boss(run, blind)

    owned = len(run.cards)
    for joker in list(run.jokers):
        if not joker.doomed and (source := joker.source(run, "on_select")) and not source.doomed:
            source.on_select(run)
    inventory.keep_promises(run)
    inventory.remove_doomed(run)

    stones = run.cards[owned:]  # Marble Joker's; the newest lies lowest
    if stones and run.switch("marble") == "after_shuffle":
        run.pile = stones[::-1] + run.rng.shuffled(f"nr{run.ante}", run.cards[:owned])
    else:
        run.pile = run.rng.shuffled(f"nr{run.ante}", run.cards)
    run.round.extra_hand_size = JUGGLE_HAND_SIZE * tags.spend_all(run, "Juggle Tag")
    run.phase = HAND
    deck.draw(run, run.hand_size)
    dealt = list(run.hand)
    for joker in run.acting("on_first_deal"):
        joker.on_first_deal(run)
    run.boss.after_deal(run, dealt)
    settle(run)


def play_cards(run: Position, cards: list[PlayingCard], *, explain: bool) -> PlayedHand:
    """Score these cards, then draw again or end the round."""
    run.round.hands_left -= 1
    run.hand = [card for card in run.hand if card not in cards]
    for card in cards:
        card.played_this_ante = True
    play = scoring.score_hand(run, cards, explain=explain)
    run.hands_played += 1
    run.round.hands_played += 1
    if run.round.chips < run.target and run.round.hands_left > 0:
        _refill(run, after_play=True)
    settle(run)
    return play


def discard_cards(run: Position, cards: list[PlayingCard]) -> None:
    """Spend a discard on these cards, and draw again."""
    for joker in run.acting("before_discard"):
        joker.before_discard(run, cards)
    scoring.throw_away(run, cards)
    run.round.discards_left = max(0, run.round.discards_left - 1)
    run.round.discards_used += 1
    _refill(run, after_play=False)
    settle(run)


def _refill(run: Position, *, after_play: bool) -> None:
    deck.draw(run, run.boss.draws or run.hand_size - len(run.hand), after_play=after_play)
    run.boss.after_draw(run, new_hand=after_play)


def settle(run: Position) -> None:
    """End the round if it is over. A hand that a consumable has emptied is drawn again first."""
    over = run.round.chips >= run.target or run.round.hands_left <= 0
    if not over and not run.hand:
        _refill(run, after_play=False)
    if over or not run.hand:
        _end_round(run)


def _end_round(run: Position) -> None:
    run.phase = ROUND_EVAL
    for joker in list(run.jokers):
        _age(run, joker)
    rent = RENT * sum([joker.rental for joker in run.jokers])
    # The game sets this before it looks at who won.
    run.won |= run.on_boss and run.ante == FINAL_ANTE
    if run.round.chips < run.target and not run.round.saved:
        run.phase = GAME_OVER
        if rent:
            run.before_late_effect()
            run.money -= rent
        return

    run.money -= rent
    run.unused_discards += run.round.discards_left
    _held_cards(run)
    inventory.remove_doomed(run)
    run.hand, run.pile = [], list(run.cards)
    run.statuses[run.stage] = DEFEATED
    if run.on_boss:
        _finish_ante(run)
    run.round.extra_hand_size = 0
    if run.rerolls_from_zero:
        run.rerolls_from_zero = False
        update_reroll_cost(run)
    draw_wanted(run)
    run.round.payout = _payout(run)
    if run.on_boss:
        if run.deck.key == "ANAGLYPH":
            tags.gain_tag(run, "Double Tag")
        run.before_late_effect()
        bosses.lift_boss(run)


def _age(run: Position, joker: Joker) -> None:
    """Let a joker act at the round's end, and count down its life if it is perishable.

    A joker perishes before it would act, so it does not act in its last round. A debuffed one does neither.
    """
    if joker.source(run, "on_round_end") is joker and (joker.perishable != 1 or run.old_rule("perishing_joker_acts")):
        joker.on_round_end(run)
    if joker.perishable and (not joker.debuffed or run.old_rule("debuffed_joker_ages")):
        joker.perishable -= 1
        inventory.set_debuffed(run, joker, joker.debuffed)


def _held_cards(run: Position) -> None:
    for card in run.hand:
        if card.debuffed or not (card.enhancement or card.seal):
            continue
        for _ in range(scoring.held_triggers(run, card)):
            if card.enhancement == "GOLD":
                run.money += GOLD_DOLLARS
            if card.seal == "BLUE" and run.last_hand and run.consumable_room > 0:
                run.consumables.append(pools.make_consumable(run, PLANET_OF[run.last_hand]))


def _finish_ante(run: Position) -> None:
    run.most_played = max(reversed(run.hand_order), key=run.plays.__getitem__)
    run.ante += 1
    run.ante_voucher = pools.draw_voucher(run, f"Voucher{run.ante}")
    for card in run.cards:
        card.played_this_ante = False


def draw_wanted(run: Position) -> None:
    """Draw the ranks and suits that some jokers look for in the next round."""
    wanted, rng = run.wanted, run.rng
    if cards := oldest_first(filter(attrgetter("rank"), run.cards)):
        idol = rng.pick(f"idol{run.ante}", cards)
        wanted.idol_rank, wanted.idol_suit = idol.rank, idol.suit
        wanted.mail_rank = rng.pick(f"mail{run.ante}", cards).rank
        wanted.castle_suit = rng.pick(f"cas{run.ante}", cards).suit
    wanted.ancient_suit = rng.pick(f"anc{run.ante}", [suit for suit in SUITS if suit != wanted.ancient_suit])


def _payout(run: Position) -> int:
    rewarded = not run.round.saved and (run.stage > 0 or run.stake.small_blind_pays)
    interest = min(max(0, run.money) // INTEREST_STEP, run.limits.interest_cap)
    return (
        (run.blinds[run.stage].dollars if rewarded else 0)
        + run.round.hands_left * run.deck.dollars_per_hand
        + run.round.discards_left * run.deck.dollars_per_discard
        + sum(joker.payout(run, interest) for joker in run.acting("payout"))
        + (INVESTMENT_DOLLARS * tags.spend_all(run, "Investment Tag") if run.on_boss else 0)
        + interest
    )
