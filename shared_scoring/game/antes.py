"""The start of a run, and the way from one blind to the next."""

from shared_scoring.catalog.blinds import BOSS_STAGE, SELECT, SKIPPED, STAGES, UPCOMING
from shared_scoring.catalog.shop import BOSS_REROLL_COST
from shared_scoring.game import deck, pools, rounds, shop, tags
from shared_scoring.game.position import Position
from shared_scoring.phases import BLIND_SELECT, SHOP


def start_run(run: Position) -> None:
    """Draw the first ante, create the deck and offer the Small Blind."""
    run.consumables = [pools.make_consumable(run, key) for key in run.deck.consumables]
    run.ante_voucher = pools.draw_voucher(run, f"Voucher{run.ante}")
    _draw_blinds(run)
    deck.create_deck(run)
    rounds.draw_wanted(run)
    _offer_blind(run, 0)


def skip_blind(run: Position) -> None:
    """Take the blind's tag and offer the next blind."""
    run.skips += 1
    run.statuses[run.stage] = SKIPPED
    tags.gain_tag(run, run.blind_tags[run.stage])
    _offer_blind(run, run.stage + 1)


def can_reroll_boss(run: Position) -> bool:
    """Tell whether a voucher allows a reroll of the boss now. A Boss Tag's counts as Director's Cut's one."""
    if "v_retcon" in run.vouchers:
        return True
    return (
        "v_directors_cut" in run.vouchers
        and not run.boss_rerolled
        and (not run.boss_tag_used or run.old_rule("boss_tag_spares_reroll"))
    )


def reroll_boss(run: Position) -> None:
    """Pay for another boss, and draw it."""
    run.money -= BOSS_REROLL_COST
    run.boss_rerolled = True
    run.blinds[BOSS_STAGE] = pools.draw_boss(run)


def cash_out(run: Position) -> None:
    """Collect the payout and open the shop. After a boss, draw the next ante's blinds."""
    run.pile = run.rng.shuffled(f"cashout{run.ante}", run.cards)
    run.round.hands_left, run.round.discards_left = max(1, run.usual_hands), max(0, run.usual_discards)
    run.phase = SHOP
    if run.tag_pack_opened:  # balatrobot's reply to closing a tag's pack is held up until now, and answers this move
        run.tag_pack_opened = False
        run.before_late_effect()
    run.money += run.round.payout
    run.round.chips = 0.0
    if run.on_boss:
        _draw_blinds(run)
    shop.open_shop(run)


def leave_shop(run: Position) -> None:
    """Close the shop and offer the next blind."""
    shop.close_shop(run)
    _offer_blind(run, (run.stage + 1) % len(STAGES))


def _draw_blinds(run: Position) -> None:
    run.statuses = [UPCOMING] * len(STAGES)
    run.blind_tags = [pools.draw_tag(run), pools.draw_tag(run)]
    run.blinds[BOSS_STAGE] = pools.draw_boss(run)
    run.boss_rerolled = run.boss_tag_used = False


def _offer_blind(run: Position, stage: int) -> None:
    run.phase, run.stage, run.statuses[stage] = BLIND_SELECT, stage, SELECT
    if run.ante not in run.orbital_hands:  # drawn for every blind, whatever the tags are
        run.orbital_hands[run.ante] = [run.rng.pick("orbital", run.known_hands) for _ in STAGES]
    tags.act_at_blind_choice(run)
