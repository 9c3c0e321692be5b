"""Sets up benches that can only be looked at, and finds out how far each has come."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from runner.bench.bench import Bench, Reporter
from runner.bench.hosted_plan import entry_of
from runner.bench.matrix import older_games
from runner.bench.opening import choose_players, read_options
from runner.bench.plan import player_plans
from runner.bench.study.spending import spent_before
from runner.board.keys import NoKey, key_for
from runner.faults import BoardFault, GameFault
from runner.games.opening import open_game
from runner.games.spec import GameSpec
from runner.session.folder import RunsFolder
from runner.session.hosted import HostedBoard
from runner.settings import Sources, SubmitSettings
from runner.settings.models import is_variable_name, presets_of
from runner.settings.sources import environment_of
from runner.terminal.options import PlayOptions, load_and_warn
from shared_scoring.leaderboard.ranking import RANKED_GAMES
from shared_scoring.protocol.hosted import EndedGame
from shared_scoring.transcript.schema import GameKind
from shared_scoring.verdict import Track


class Progress(NamedTuple):
    """How far a player has come."""

    bench: Bench
    played: int
    planned: int  # unless a study decides it
    begun: Sequence[str] = ()  # the names of its paused games in the runs folder
    others: int = 0  # of those, the games of another setup, which are played as well
    open: int = 0  # on the board
    ended: Sequence[EndedGame] = ()  # on the board
    spent: float | None = 0  # under --budget; None is unknown


def look(options: PlayOptions, names: Sequence[str | None], workers: int, reporter: Reporter) -> list[Progress]:
    """Read the settings as a bench would, and return each player's progress. What would stop the bench is told."""
    sources, unset = _with_every_key(load_and_warn())
    submit, settings, game = read_options(sources, options, workers)
    players = choose_players(sources, options, names, reporter)
    keys = {player.setup.spec.api_key for player in players if player.setup}
    for variable in (variable for variable, stand_in in unset.items() if stand_in in keys):
        reporter.notice(f"{variable} is not set. A dry run needs no key, but the bench will.")
    track = Track(_kind(game), settings.deck, settings.stake, settings.target_ante)
    folder = RunsFolder(settings.runs_dir)
    benches = [Bench(player=player, folder=folder, track=track, settings=settings, submit=submit) for player in players]
    if game.mode != "hosted":
        return _in_the_folder(benches, options)

    planned = options.games or RANKED_GAMES
    settings = replace(settings, seeds=(), runs_per_seed=planned)
    try:
        board = _board(submit)
        settings = replace(settings, seeds=(board.series,))
        return [_on_the_board(replace(bench, settings=settings, hosted=board), options) for bench in benches]
    except BoardFault as fault:
        reporter.notice(f"The board could not be asked, so only the games in {folder.path} are counted: {fault}")
    return [_without_the_board(replace(bench, settings=settings), options) for bench in benches]


def _with_every_key(sources: Sources) -> tuple[Sources, dict[str, str]]:
    """Give a stand-in to each variable that a preset names for its key and that is not set, and return those too."""
    named = (setting.value for preset in presets_of(sources) if (setting := preset.find("apiKeyEnv")))
    variables = (name.strip() for name in named if isinstance(name, str))
    unset = {name: secrets.token_hex() for name in variables if is_variable_name(name) and not sources.find(name)}
    return replace(sources, environment={**sources.environment, **environment_of(unset)}), unset


def _kind(game: GameSpec) -> GameKind:
    """Return the kind of game without starting one. One that is running is asked, as it may be a practice table."""
    if game.mode in ("practice", "hosted"):
        return "hosted" if game.mode == "hosted" else "practice"
    if game.mode == "attach":
        with suppress(GameFault), open_game(game) as link:
            return link.kind
    return "real"


def _board(submit: SubmitSettings) -> HostedBoard:
    """Return the board under the user's key, or under one that is not kept if the user has none yet."""
    try:
        key_for(submit.url, create=False)
    except NoKey:
        return HostedBoard(replace(submit, keyed=False))
    return HostedBoard(submit)


def _in_the_folder(benches: Sequence[Bench], options: PlayOptions) -> list[Progress]:
    found = []
    for bench, matrix, others in player_plans(benches):
        folder, player = bench.folder, bench.player
        older = older_games(player, folder, bench.track, bench.settings.seeds)
        old_names = {replace(old, player=player.key).name: old.name for old in older}
        names = [key.name if folder.is_used(key.name) else old_names.get(key.name, key.name) for key in matrix]
        other_names = [key.name for key in others if key.name not in names]
        begun = [name for name in names + other_names if folder.is_begun(name)]
        played = sum(map(folder.is_finished, names))
        found.append(Progress(bench, played, len(matrix), begun, len(other_names), spent=_spent(bench, options)))
    return found


def _on_the_board(bench: Bench, options: PlayOptions) -> Progress:
    assert bench.hosted
    ended: list[EndedGame] = []
    if entry := entry_of(bench):
        with bench.hosted.connection() as connection:
            ended = connection.ended_games(entry.entry_id)
    begun = [key.name for key in bench.folder.unfinished_repeats(bench.game_key(bench.hosted.series))]
    planned, open_games = bench.settings.runs_per_seed, entry.open if entry else 0
    return Progress(bench, len(ended), planned, begun, open=open_games, ended=ended, spent=_spent(bench, options))


def _without_the_board(bench: Bench, options: PlayOptions) -> Progress:
    folder = bench.folder
    names = [key.name for series in bench.settings.seeds for key in folder.used_repeats(bench.game_key(series))]
    begun = list(filter(folder.is_begun, names))
    played = sum(map(folder.is_finished, names))
    return Progress(bench, played, bench.settings.runs_per_seed, begun, open=len(begun), spent=_spent(bench, options))


def _spent(bench: Bench, options: PlayOptions) -> float | None:
    if not options.budget:
        return 0
    spending = spent_before(bench)
    return spending.dollars if spending.is_known else None
