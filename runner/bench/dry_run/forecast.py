"""Works out a dry run's figures: each player's games and usage, what a limit pays for, and the gap they can detect."""

from collections.abc import Sequence
from math import ceil, comb, floor, sqrt
from statistics import fmean
from typing import NamedTuple

from runner.bench.dry_run.history import EarlierGame, History, history_of
from runner.bench.dry_run.looking import Progress
from runner.bench.dry_run.ranges import NOTHING, Range, covering, deviation_of, total
from runner.bench.dry_run.usage import Usage, expected_usage
from runner.bench.guards import SAMPLE_TURNS
from runner.terminal.options import PlayOptions
from shared_scoring.study.planning import detectable_gap, precision_games, sequential_games
from shared_scoring.study.stopping import is_precise, until_clear


class Forecast(NamedTuple):
    """What one player has still to play, and what that will use."""

    progress: Progress
    history: History
    games: Range
    usage: Usage


def forecasts(players: Sequence[Progress], earlier: Sequence[EarlierGame], options: PlayOptions) -> list[Forecast]:
    """Return each player's forecast, for the games that the options ask for."""
    histories = [_with_the_boards_games(history_of(player.bench, earlier), player) for player in players]
    found = []
    for player, history, wanted in zip(players, histories, _wanted(players, histories, options), strict=True):
        games = Range(*(max(end, player.open) + player.others for end in wanted))
        usage = expected_usage(player.bench.player, player.bench.settings, history, games)
        found.append(Forecast(player, history, games, _adjusted(usage, player, games, earlier, options)))
    return found


def affordable(plans: Sequence[Forecast], limit: float) -> list[Range]:
    """Return how many of its most games each player can finish for this many dollars, taking turns with the others."""

    def games(end: int) -> list[int]:
        each = [(plan.games.high, _a_game(plan)[end]) for plan in plans]
        turns, left = 0.0, limit
        for count in sorted({count for count, _ in each}):
            a_turn = sum(price for own, price in each if own >= count)
            if a_turn * (count - turns) > left:
                turns += left / a_turn
                break
            turns, left = count, left - a_turn * (count - turns)
        return [floor(min(count, turns)) for count, _ in each]

    return list(map(Range, games(1), games(0)))


def gap_detected(plans: Sequence[Forecast], games: Sequence[Range], *, follows_deviation: bool = False) -> Range | None:
    """Return the gap that a mean pair can detect after these further games. Too few games detect none.

    Where the number of games `follows_deviation`, a player whose scores vary more plays more, and not fewer.
    """
    bench = plans[0].progress.bench
    seeds, ends = None if bench.track.game == "hosted" else len(bench.settings.seeds), []
    for end in (0, 1):
        squares = []
        for plan, more in zip(plans, games, strict=True):
            count = plan.progress.played + max(0, more[end if follows_deviation else 1 - end] - plan.progress.others)
            deviation = deviation_of(plan.history.scores)[end]
            gap = detectable_gap(deviation, ceil(count), seeds=seeds, pairs=max(1, comb(len(plans), 2)))
            if gap is None:
                return None
            squares.append(gap**2)
        ends.append(sqrt(fmean(squares)))
    return Range(min(ends), max(ends))


def _with_the_boards_games(history: History, player: Progress) -> History:
    """Prefer the entry's scores and costs where the board holds more of them, as it does after a folder is lost."""
    scores = [game.score for game in player.ended]
    costs = [game.cost_usd for game in player.ended if game.cost_usd is not None]

    def fuller(ours: list[float], theirs: list[float]) -> list[float]:
        return theirs if len(theirs) > len(ours) * history.is_own_setup else ours

    return history._replace(scores=fuller(history.scores, scores), costs=fuller(history.costs, costs))


def _wanted(players: Sequence[Progress], histories: Sequence[History], options: PlayOptions) -> list[Range]:
    """Return the games that each player lacks, by the rule that the bench will stop by."""
    counted = [[game.score for game in player.ended if game.counted] for player in players]
    deviations = [deviation_of(history.scores) for history in histories]
    if gap := options.until_clear:
        study = until_clear(counted, gap)
        most = sequential_games([deviation.high for deviation in deviations], gap)
        totals = [
            NOTHING if study.done else Range(len(scores) + wanted, max(len(scores) + wanted, games.high))
            for scores, wanted, games in zip(counted, study.wanted, most, strict=True)
        ]
    elif precision := options.precision:
        totals = [
            NOTHING if scores and is_precise(scores, precision) else _to_precision(deviation, precision, len(scores))
            for scores, deviation in zip(counted, deviations, strict=True)
        ]
    else:
        totals = [Range(player.planned, player.planned) for player in players]
    return [games.less(player.played) for games, player in zip(totals, players, strict=True)]


def _to_precision(deviation: Range, precision: float, counted: int) -> Range:
    games = covering([Range(*precision_games(end, precision)) for end in deviation])
    return Range(max(games.low, counted + 1), max(games.high, counted + 1))


def _adjusted(
    usage: Usage, player: Progress, games: Range, earlier: Sequence[EarlierGame], options: PlayOptions
) -> Usage:
    """Add the sample turns before a deal, and take off the low end what paused games have used already.

    The high end stays, since a game that has run long may run longer still.
    """
    requests, dollars, bench = usage.requests, usage.dollars, player.bench
    if not (requests and requests.high):
        return usage
    if bench.track.game == "hosted" and not options.keep_going and games.high > player.open:
        samples = Range(int(games.low > player.open), SAMPLE_TURNS)
        if dollars:
            share = Range(samples.low and samples.low / requests.low, samples.high / requests.high)
            dollars = total([dollars, dollars.times(share)])
        requests = total([requests, samples])
    paid = [game.use for game in earlier if game.name in player.begun]
    requests = requests._replace(low=requests.less(sum(use.requests for use in paid)).low)
    dollars = dollars and dollars._replace(low=dollars.less(sum(use.cost_usd or 0 for use in paid)).low)
    return usage._replace(requests=requests, dollars=dollars)


def _a_game(plan: Forecast) -> Range:
    dollars = plan.usage.dollars or NOTHING
    low, high = (games and cost / games for cost, games in zip(dollars, plan.games, strict=True))
    return Range(low, high)
