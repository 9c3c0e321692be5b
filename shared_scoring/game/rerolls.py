"""What a reroll of the shop costs."""

from shared_scoring.game.position import Position


def update_reroll_cost(run: Position) -> None:
    base = 0 if run.rerolls_from_zero else run.limits.reroll_cost
    run.round.reroll_cost = 0 if run.round.free_rerolls else base + run.round.paid_rerolls


def change_free_rerolls(run: Position, change: int) -> None:
    run.round.free_rerolls = max(0, run.round.free_rerolls + change)
    update_reroll_cost(run)


def pay_for_reroll(run: Position) -> None:
    """A free reroll does not raise the price."""
    run.money -= run.round.reroll_cost
    run.round.paid_rerolls += not run.round.free_rerolls
    change_free_rerolls(run, -1)
