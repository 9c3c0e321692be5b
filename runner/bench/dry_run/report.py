"""Prints a dry run: a table of the players, what its figures rest on, the gap, and what a limit on cost would do."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil, floor

from runner.bench.dry_run.forecast import Forecast, affordable, forecasts, gap_detected
from runner.bench.dry_run.history import earlier_games
from runner.bench.dry_run.looking import look
from runner.bench.dry_run.ranges import Range, own_deviation, total
from runner.bench.report import BenchReporter
from runner.terminal.options import PlayOptions
from runner.terminal.progress import Screen
from runner.terminal.tables import add_row, plain_table, track_title
from shared_scoring.study.planning import USUAL_DEVIATIONS
from shared_scoring.text.formatting import cost, counted, figure
from shared_scoring.transcript.codec import printable

_UNKNOWN = "unknown"


def show_estimate(options: PlayOptions, names: Sequence[str | None], workers: int, reporter: BenchReporter) -> None:
    """Print what a bench with these options would play, ask and cost."""
    players = look(options, names, workers, reporter)
    plans = forecasts(players, list(earlier_games(players[0].bench.folder, reporter.notice)), options)
    screen = Screen()
    _show_table(screen, plans)
    screen.say(
        *_bases(plans),
        "",
        _gap_line(plans, options),
        *_limit_lines(plans, options),
        "This was a dry run: nothing was dealt, asked or written.",
    )


def _show_table(screen: Screen, plans: Sequence[Forecast]) -> None:
    title = f"Still to play: {track_title(plans[0].progress.bench.track)}"
    table = plain_table("", "Model", "Played", "Games", "Requests", "Dollars")
    table.title, table.min_width = title, len(title)
    for plan in plans:
        figures = _counts(plan.games), _counts(plan.usage.requests), _dollars(plan.usage.dollars)
        add_row(table, printable(_name(plan)), plan.progress.played, *figures)
    if len(plans) > 1:
        requests, dollars = [plan.usage.requests for plan in plans], [plan.usage.dollars for plan in plans]
        figures = _counts(total(plan.games for plan in plans)), _in_all(requests), _in_all(dollars, is_money=True)
        add_row(table, "In all", sum(plan.progress.played for plan in plans), *figures)
    screen.show(table)


def _in_all(ranges: Sequence[Range | None], *, is_money: bool = False) -> str:
    """Add up a column. With a part unknown, only its low end can be told."""
    known, show = total(filter(None, ranges)), _dollars if is_money else _counts
    if all(ranges):
        return show(known)
    return f"over {show(Range(known.low, known.low))}" if known.low else _UNKNOWN


def _bases(plans: Sequence[Forecast]) -> Iterator[str]:
    """Say what the figures rest on, once for all the players that share a basis."""
    names: dict[str, list[str]] = {}
    for plan in plans:
        for line in _basis(plan) if plan.games.high else ():
            names.setdefault(line, []).append(_name(plan))
    return (f"{', '.join(sharing)}: {line}" for line, sharing in names.items())


def _basis(plan: Forecast) -> Iterator[str]:
    player, history, usage = plan.progress.bench.player, plan.history, plan.usage
    if player.is_baseline:
        yield "a baseline asks no model."
        return
    if games := max(len(history.games), len(history.costs)):
        whose = "" if history.is_own_setup or not history.games else " of the same model under another setup"
        yield f"from {counted(games, 'earlier game')}{whose}."
    elif usage.dollars and not usage.assumed.tokens_in:
        answers = counted(sum(use.requests for use in history.answers), "earlier request")
        yield f"a request's cost is from {answers}."
    if not player.setup:
        yield "the runner cannot see what your function asks of a model, or what that costs."
        return
    requests, tokens_in, tokens_out = usage.assumed
    if requests:
        yield f"assumes {_counts(requests)} requests a game, by recorded games of 16 models."
    if tokens_in and tokens_out:
        yield f"assumes {_rough(tokens_in)} tokens in a request, and {_rough(tokens_out)} out a game."
    if not usage.dollars:
        yield (
            "the price is unknown. Set pricePerMTokIn and pricePerMTokOut in the preset, or MODEL_PRICE_IN and "
            "MODEL_PRICE_OUT. If the provider reports costs, one practice game will do."
        )


def _gap_line(plans: Sequence[Forecast], options: PlayOptions) -> str:
    if options.until_clear:
        found = (
            f"These games can detect a gap of {options.until_clear:g} points, at least four times in five. "
            "The test stops at the low end if the order is plain, and must end by the high end."
        )
    elif gap := gap_detected(plans, [plan.games for plan in plans], follows_deviation=bool(options.precision)):
        rival = " from a player with as many" if len(plans) == 1 else ""
        found = f"These games can detect a gap of {_points(gap)}{rival}, four times in five."
    else:
        return "These are too few games, or too few seeds, to detect any gap."
    unmeasured = [_name(plan) for plan in plans if not own_deviation(plan.history.scores)]
    if not unmeasured:
        return f"{found} That rests on how earlier scores varied."
    whose = "" if len(unmeasured) == len(plans) else f" for {', '.join(unmeasured)}"
    return f"{found} That assumes a standard deviation of {_counts(Range(*USUAL_DEVIATIONS))} points{whose}."


def _limit_lines(plans: Sequence[Forecast], options: PlayOptions) -> Iterator[str]:
    """Say whether each limit covers the plan, and what it pays for if it may not."""
    spent = sum(plan.progress.spent or 0 for plan in plans)
    limits = []
    if options.budget:
        left = max(0, options.budget - spent)
        before = cost(spent) if all(plan.progress.spent is not None for plan in plans) else "an unknown sum"
        limits.append((f"--budget ${options.budget:g}, of which {before} is spent,", left))
    if options.max_cost:
        limits.append((f"--max-cost ${options.max_cost:g}", options.max_cost))
    unpriced = [_name(plan) for plan in plans if not plan.usage.dollars]
    needed = total(filter(None, (plan.usage.dollars for plan in plans)))
    for name, limit in limits:
        if needed.high <= limit:
            if needed.high or not unpriced:
                yield f"{name} covers {'the players whose price is known' if unpriced else 'all of it'}."
            continue
        paying = [plan for plan in plans if plan.usage.dollars]
        games = affordable(paying, limit)
        outlook = "may run out" if needed.low <= limit else "will run out"
        gap = None if options.until_clear else gap_detected(paying, games)
        detects = f", which can detect {_points(gap)}" if gap else ""
        yield f"{name} {outlook}. It pays for {_counts(total(games))} more games in all{detects}."
    if limits and unpriced:
        yield f"Under a limit, {', '.join(unpriced)} will pause at the first answer that comes with no cost."


def _name(plan: Forecast) -> str:
    return plan.progress.bench.player.name


def _counts(amount: Range | None) -> str:
    return _span(f"{end:,}" for end in (floor(amount.low), ceil(amount.high))) if amount else _UNKNOWN


def _rough(amount: Range) -> str:
    """Give each end to two figures."""
    return _span(f"{float(f'{end:.2g}'):,.0f}" for end in amount)


def _dollars(amount: Range | None) -> str:
    return _span(map(cost, amount)) if amount else _UNKNOWN


def _points(gap: Range) -> str:
    return f"{_span(map(figure, gap))} points"


def _span(ends: Iterable[str]) -> str:
    return " to ".join(dict.fromkeys(ends))
