"""Formats a game's review, and an entry's diagnosis, as text."""

from collections.abc import Iterable, Iterator, Sequence

from shared_scoring.catalog.cards import FRONTS, STONE_KEY
from shared_scoring.game.poker import Term
from shared_scoring.review.diagnosis import Diagnosis, LinkedBar, causes_to_chart
from shared_scoring.review.results import (
    BOUNDS,
    CHIPS_LEFT,
    ILLEGAL_CAUSES,
    JUDGEMENTS,
    LOSS_CAUSES,
    AnteMoney,
    AntePace,
    LeftUnused,
    PlayReview,
    Review,
    ScoringStep,
)
from shared_scoring.text.formatting import counted, figure, in_full, move_name, percentage, rounded
from shared_scoring.transcript.schema import Card, Transcript

_SHORT_NAMES = {front: front[2].replace("T", "10") + front[0].lower() for front in FRONTS} | {STONE_KEY: "Stone"}


def review_lines(transcript: Transcript, review: Review, *, explain: bool) -> Iterator[str]:
    """Yield the review's lines, of which the first sums it up. `explain` adds every play's arithmetic."""
    summary = review.summary
    yield _headline(review)
    yield from _section(
        "Why it lost, the leading cause first",
        (f"{LOSS_CAUSES[cause.code]}{_at(cause.move)}: {cause.message}" for cause in summary.causes),
    )
    yield from summary.facts
    yield from _section("Best hand against the target", map(_pace, review.pace))
    plays = (play for play in review.plays if explain or play.mistake or play.bounded)
    yield from _section(
        "Plays" if explain else "Plays of note",
        (line for play in plays for line in _play(play, transcript.moves[play.move].state.hand_cards, explain)),
    )
    if summary.mistakes:
        left = in_full(rounded(sum(play.chips_left for play in review.plays), 2))
        yield from _section(f"Chips left on the table, {left} in all", [CHIPS_LEFT])
    if summary.hands:
        yield f"Hands: {', '.join(f'{name} {count}' for name, count in summary.hands.items())}"
    yield from _section(
        "Illegal moves",
        (f"{ILLEGAL_CAUSES[each.cause]}: {each.count}, first at {move_name(each.move)}" for each in summary.illegal),
    )
    yield from _section("Money", map(_money, review.money))
    yield from _section(
        "Jokers",
        (
            f"{move_name(trade.move)}: {trade.action} {trade.name} "
            + ("from a pack" if trade.action == "picked" else f"for ${trade.dollars}")
            for trade in review.jokers
        ),
    )
    yield f"Left at the end: {_unused(summary.unused)}"


def diagnosis_lines(diagnosis: Diagnosis) -> Iterator[str]:
    """Yield the sentences and the charts of the model's page. Each sentence names a game and a move that show it."""
    for text, shown_at in diagnosis.sentences:
        yield f"{text} See {shown_at.run_id}{_at(shown_at.move)}." if shown_at else text
    causes = (diagnosis.causes[code] for code in causes_to_chart(diagnosis))
    yield from _section("Leading cause of each loss", map(_bar, causes))
    yield from _section("Hands played", map(_bar, diagnosis.hands))
    yield from _section("Illegal moves by cause", map(_bar, diagnosis.illegal))


def _bar(bar: LinkedBar) -> str:
    return f"{bar.label}: {bar.number:,} ({figure(bar.percent, 0)}%){f'. {bar.note}' if bar.note else ''}"


def _section(title: str, lines: Iterable[str]) -> list[str]:
    body = [f"  {line}" for line in lines]
    return [f"{title}:", *body] if body else []


def _at(move: int | None) -> str:
    return "" if move is None else f" ({move_name(move)})"


def _headline(review: Review) -> str:
    summary = review.summary
    sound = summary.judged - summary.mistakes
    parts = [
        f"accuracy {percentage(sound, summary.judged)}" if summary.judged else "no play was judged",
        summary.judged and f"{counted(summary.mistakes, 'mistake')} in {counted(summary.judged, 'play')}",
        summary.missed_finishes and f"{summary.missed_finishes} of them with a finish in hand",
        summary.plays > summary.judged and f"{counted(summary.plays - summary.judged, 'play')} with face-down cards",
    ]
    return ", ".join(part for part in parts if part)


def _play(play: PlayReview, hand: Sequence[Card], explain: bool) -> Iterator[str]:
    place = f"{move_name(play.move)}, ante {play.ante}, {play.blind}"
    yield f"{place}, {in_full(play.needed)} to go: {JUDGEMENTS[play.judgement]}"
    own = in_full(play.chips if play.expected_chips is None else play.expected_chips)
    luck = "" if play.expected_chips in (None, play.chips) else f" expected, scored {in_full(play.chips)}"
    yield f"  played  {_cards(hand, play.cards)}: {play.hand}, {own}{luck}"
    if explain:
        yield from (f"    {line}" for line in arithmetic_lines(play.steps, play.product))
    if play.mistake and play.best_cards and play.best_chips is not None:
        worth = f"{in_full(play.best_chips)}{'' if play.best_steps else ' expected'}"
        yield f"  best    {_cards(hand, play.best_cards)}: {play.best_hand}, {worth}"
        if explain:
            yield from (f"    {line}" for line in arithmetic_lines(play.best_steps, play.best_product))
        most = f"{in_full(play.needed)} needed" if play.best_chips > play.needed else in_full(play.best_chips)
        yield f"  left    {in_full(play.chips_left)} ({most}, less {own})"
    yield from (f"  bounded: {BOUNDS[bound]}" for bound in play.bounded)


def arithmetic_lines(steps: Sequence[ScoringStep | Term], product: str) -> Iterator[str]:
    """Yield a hand's steps in columns, with the chips and mult after each, and then their product."""
    width = max((len(step.name) for step in steps), default=0) + 2
    for step in steps:
        yield f"{step.name:<{width}}{step.change:<18}{in_full(step.chips):>10} x {in_full(step.mult)}"
    if steps:
        yield product


def _cards(hand: Sequence[Card], places: Iterable[int]) -> str:
    """Name the cards at these places in the hand. A state taken in mid-deal may lack one."""
    return " ".join(_SHORT_NAMES.get(hand[place].key, "?") if place < len(hand) else "?" for place in places)


def _dollars(amount: int) -> str:
    return f"{'-' * (amount < 0)}${abs(amount)}"


def _pace(ante: AntePace) -> str:
    best = f"{ante.hand}, {in_full(ante.chips)}{_at(ante.move)}"
    return f"ante {ante.ante}: {best} against {in_full(ante.target)} ({ante.blind}){', behind' if ante.behind else ''}"


def _money(ante: AnteMoney) -> str:
    spent = ", ".join(f"${dollars} on {kind}" for kind, dollars in ante.spent.items()) or "nothing"
    lost = f"; lost ${ante.lost}" if ante.lost else ""
    return (
        f"ante {ante.ante}: {_dollars(ante.start)} to {_dollars(ante.end)}; earned ${ante.earned}; spent {spent}{lost}"
    )


def _unused(unused: LeftUnused) -> str:
    slots = counted(unused.joker_slots, "empty joker slot"), counted(unused.consumable_slots, "empty consumable slot")
    return ", ".join([_dollars(unused.money), counted(unused.discards, "discard"), *unused.consumables, *slots])
