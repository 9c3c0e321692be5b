"""A game's best hands against the blinds' targets, ante by ante, and when it fell behind them."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from shared_scoring.review.results import AntePace, PlayReview, figure
from shared_scoring.text.formatting import in_full


def pace_by_ante(plays: Sequence[PlayReview], targets: Sequence[float]) -> Iterator[AntePace]:
    """Set each ante's best hand beside the highest target that it played against. `targets` has one for each play."""
    for ante, group in groupby(zip(plays, targets, strict=True), lambda each: each[0].ante):
        its = list(group)
        best = max((play for play, _ in its), key=lambda play: play.chips)
        hardest, target = max(its, key=lambda each: each[1])
        yield AntePace(
            ante=ante,
            blind=hardest.blind,
            target=figure(target),
            move=best.move,
            hand=best.hand,
            chips=best.chips,
            behind=best.chips < target / 2,
        )


def fell_behind(pace: Sequence[AntePace]) -> AntePace | None:
    """Return the ante from which a game stayed behind to its end, if there is one."""
    behind = list(takewhile(lambda ante: ante.behind, reversed(pace)))
    return behind[-1] if behind else None


def pace_in_words(pace: Sequence[AntePace]) -> Iterator[str]:
    """Say when a lost game fell behind, or that it never did for good."""
    if ante := fell_behind(pace) or (pace[-1] if pace else None):
        when = f"It fell behind in ante {ante.ante}" if ante.behind else f"It was keeping up in ante {ante.ante}"
        chips, target = in_full(ante.chips), in_full(ante.target)
        yield f"{when}: its best hand there scored {chips}, against a target of {target}."
