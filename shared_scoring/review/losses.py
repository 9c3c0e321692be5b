"""Why a game was lost. A fault is a cause only where the engine, with that fault mended, beats the last blind."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from shared_scoring.catalog.items import name_of
from shared_scoring.game.position import Position
from shared_scoring.review.reruns import Fork, Offer, saved_by_playing_on, saved_by_using, saving_jokers
from shared_scoring.review.results import LeftUnused, LossCause, PlayReview
from shared_scoring.text.formatting import counted, in_full, move_name


class Loss(NamedTuple):
    """How a game was lost to a blind."""

    run: Position  # its end
    plays: Sequence[PlayReview]  # of the whole game
    forks: Sequence[Fork]  # before each play of the last round
    last_shop: Fork | None
    offers: Sequence[Offer]  # from every shop
    bought_nothing: bool

    @property
    def last_round(self) -> Sequence[PlayReview]:
        return self.plays[len(self.plays) - len(self.forks) :]

    @property
    def shortfall(self) -> float:
        return self.run.target - self.run.round.chips


def causes_of_loss(loss: Loss) -> tuple[LossCause, ...]:
    """Return why a game was lost to a blind, the leading cause first."""
    weak, discards = [*_weak_plays(loss)], [*_unused_discards(loss)]
    thrown, money = [*_thrown_game(loss)], [*_unspent_money(loss)]
    if not (weak or thrown or discards):
        weak = [*_weak_plays(loss, with_discards=True)]
    causes = (
        *weak,
        *thrown,
        *((*money, *discards) if loss.run.round.discards_used else (*discards, *money)),
        *_unused_consumables(loss),
    )
    blind = loss.run.blinds[loss.run.stage].name
    message = f"It fell {in_full(loss.shortfall)} chips short of {blind}, whose target was {in_full(loss.run.target)}."
    return causes or (LossCause(code="outscored", move=None, message=message),)


def facts_of_loss(unused: LeftUnused, idle_shops: int) -> Iterator[str]:
    """Say what a player left unused, without blaming it. `idle_shops` are those of a game without a purchase."""
    if idle_shops:
        yield f"It bought nothing in {counted(idle_shops, 'shop')}."
    counts = {"empty joker slot": unused.joker_slots, "discard": unused.discards, "consumable": len(unused.consumables)}
    left = [f"${unused.money}"] * (unused.money > 0) + [counted(count, it) for it, count in counts.items() if count]
    if left:
        yield f"It ended with {_listed(left)}."


def _weak_plays(loss: Loss, *, with_discards: bool = False) -> Iterator[LossCause]:
    """Yield weak play as a cause. A thrown last hand is one of its own, so it counts here only beside other mistakes.

    Other cards bring other draws. So that luck alone blames nobody, the mistakes must be large enough or habitual.
    """
    mistakes = [(play, fork) for play, fork in zip(loss.last_round, loss.forks, strict=True) if play.mistake]
    if all(play.judgement == "thrown_game" for play, _ in mistakes):
        return
    for play, _ in mistakes:
        if play.judgement == "missed_finish":
            yield LossCause(code="weak_plays", move=play.move, message=f"A hand in its last round {_missed(play)}")
            return
    judged = [play.mistake for play in loss.plays if play.judgement != "not_judged"]
    if sum(play.chips_left for play, _ in mistakes) < loss.shortfall and 2 * sum(judged) <= len(judged):
        return
    (first, fork), counters = mistakes[0], loss.run.round
    spare = counters.discards_left if with_discards else 0
    if with_discards and not spare:
        return
    if saved_by_playing_on(fork, counters.discards_used + spare, first.best_cards) is not None:
        means = "Better plays and its unused discards" if spare else "Better plays"
        message = f"It fell {in_full(loss.shortfall)} short. {means}, from {move_name(first.move)} on, beat the blind."
        yield LossCause(code="weak_plays", move=first.move, message=message)


def _thrown_game(loss: Loss) -> Iterator[LossCause]:
    for play in loss.last_round:
        if play.judgement == "thrown_game":
            yield LossCause(code="thrown_game", move=play.move, message=f"Its last hand {_missed(play)}")


def _missed(play: PlayReview) -> str:
    worth = f"{'' if play.best_steps else 'an expected '}{in_full(play.best_chips or 0)}"
    held = f"It held {play.best_hand} worth {worth}, and scored {in_full(play.chips)}."
    return f"needed {in_full(play.needed)} chips. {held}"


def _unused_discards(loss: Loss) -> Iterator[LossCause]:
    """Yield unused discards as a cause. They are tried after the last discard and mistake, to change nothing else."""
    counters, forks = loss.run.round, loss.forks
    if not counters.discards_left or not forks:
        return
    start = forks[-1]
    for play, fork in zip(reversed(loss.last_round[:-1]), reversed(forks[:-1]), strict=True):
        if play.mistake or loss.last_round[-1].mistake or fork.game.run.round.discards_used < counters.discards_used:
            break
        start = fork
    used = saved_by_playing_on(start, counters.discards_used + counters.discards_left)
    if used is not None and used > counters.discards_used:
        unused, more = counted(counters.discards_left, "discard"), used - counters.discards_used
        message = f"It lost with {unused} unused. Using {more}, from {move_name(start.move)} on, beats the blind."
        yield LossCause(code="unused_discards", move=start.move, message=message)


def _unspent_money(loss: Loss) -> Iterator[LossCause]:
    """Yield jokers left in the last shop as a cause, or in any shop if the player never bought anything."""
    if not (shop := loss.last_shop):
        return
    offers = [offer for offer in loss.offers if loss.bought_nothing or offer.move == shop.move]
    if offers and (saving := saving_jokers(shop, offers)):
        run = shop.game.run
        jokers = _listed([f"{name_of(offer.joker.key)} (${offer.price})" for offer in saving])
        message = (
            f"It left its last shop with ${run.money} and {counted(run.joker_room, 'empty joker slot')}. "
            f"With {jokers}, which it passed over, the same moves get past the blind."
        )
        yield LossCause(code="unspent_money", move=saving[0].move, message=message)


def _unused_consumables(loss: Loss) -> Iterator[LossCause]:
    for card in loss.run.consumables:
        for fork in loss.forks:
            if saved_by_using(fork, card):
                message = f"With {name_of(card.key)} used before {move_name(fork.move)}, the same moves beat the blind."
                yield LossCause(code="unused_consumables", move=fork.move, message=message)
                return


def _listed(things: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(things[:-1]), things[-1])))
