"""Estimates the requests and dollars of a player's games, and says what each figure rests on."""

from typing import NamedTuple

from runner.bench.dry_run.history import History, Use
from runner.bench.dry_run.ranges import NOTHING, Range, assumed_output, assumed_requests, covering, predicted
from runner.bench.model_setup import ModelSetup
from runner.bench.player_config import PlayerConfig
from runner.players.llm.prompt import load_prompt
from runner.players.llm.sizes import sample_tokens
from runner.players.llm.usage import priced
from runner.players.player import ModelSpec
from runner.settings import PlaySettings

_LATER_ANSWERS = Range(0.7, 1.5)  # what a request costs over a whole game, beside those seen so far


class Assumed(NamedTuple):
    """What one game is taken to use, where the player's own games do not say."""

    requests: Range | None = None
    tokens_in: Range | None = None  # of a request
    tokens_out: Range | None = None


class Usage(NamedTuple):
    """What some games will use. None is unknown."""

    requests: Range | None
    dollars: Range | None
    assumed: Assumed = Assumed()


def expected_usage(player: PlayerConfig, settings: PlaySettings, history: History, games: Range) -> Usage:
    """Estimate whole games, from the best evidence that there is: earlier games, earlier answers or assumptions."""
    if player.is_baseline or not games.high:
        return Usage(NOTHING, NOTHING)
    if not (setup := player.setup):  # the user's function, whose requests only it knows
        return Usage(None, predicted(history.costs, games) if history.costs else None)

    a_game = assumed_requests(settings)
    if history.games:
        requests, assumed = predicted([game.requests for game in history.games], games), Assumed()
    else:
        requests, assumed = a_game.times(games), Assumed(a_game)

    # A provider's own figures may hold discounts, and the prices may have changed since, so the range covers both.
    at_prices = [cost for game in history.games if (cost := _at_prices(game, setup.spec)) is not None]
    if from_games := [predicted(costs, games) for costs in (history.costs, at_prices) if costs]:
        return Usage(requests, covering(from_games), assumed)
    if a_request := _cost_of_a_request(history.answers, setup.spec):
        return Usage(requests, requests.times(a_request), assumed)
    return _by_assumed_tokens(setup, Usage(requests, None, assumed), games)


def _cost_of_a_request(answers: list[Use], spec: ModelSpec) -> Range | None:
    means = []
    for costs in ([use.cost_usd for use in answers], [_at_prices(use, spec) for use in answers]):
        if known := [(cost, use.requests) for cost, use in zip(costs, answers, strict=True) if cost is not None]:
            means.append(sum(cost for cost, _ in known) / sum(requests for _, requests in known))
    return Range(min(means), max(means)).times(_LATER_ANSWERS) if means else None


def _by_assumed_tokens(setup: ModelSetup, usage: Usage, games: Range) -> Usage:
    """Price the requests by the prompt's size and the recorded models' answers, if the model has prices."""
    spec, requests = setup.spec, usage.requests
    assert requests
    sizes = sample_tokens(load_prompt(setup.prompt_dir), spec.mode)
    tokens_in = Range(min(sizes), max(sizes))
    a_game = Range(requests.low / games.low if games.low else 0, requests.high / games.high)
    tokens_out = assumed_output(a_game, spec.max_tokens)
    low, high = (priced(*ends, spec) for ends in zip(requests.times(tokens_in), games.times(tokens_out), strict=True))
    dollars = None if low is None or high is None else Range(low, high)
    return Usage(requests, dollars, usage.assumed._replace(tokens_in=tokens_in, tokens_out=tokens_out))


def _at_prices(use: Use, spec: ModelSpec) -> float | None:
    return None if use.tokens_in is None or use.tokens_out is None else priced(use.tokens_in, use.tokens_out, spec)
