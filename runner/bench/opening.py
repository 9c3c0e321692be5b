"""Turns the options of `runner live` and `runner bench` into benches, with their games and viewer open."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from runner.bench.bench import Bench, Reporter
from runner.bench.budget import Budget
from runner.bench.guards import DealGuard
from runner.bench.matrix import rename_older_games
from runner.bench.player_config import PlayerConfig, find_players
from runner.bench.study.spending import open_budget
from runner.bench.watching import LiveReporter, Pacer, event_targets, hosted_viewer, live_viewer
from runner.board.live import LiveEvents
from runner.faults import RunnerFault
from runner.games.opening import open_games
from runner.games.spec import GameSpec
from runner.session.folder import RunsFolder
from runner.session.hosted import HostedBoard
from runner.session.local import local_seats
from runner.session.seat import Seats
from runner.settings import (
    PlaySettings,
    SettingsError,
    Sources,
    SubmitSettings,
    game_spec,
    parse_seeds,
    play_settings,
    submit_settings,
)
from runner.settings.models import presets_of
from runner.settings.sources import CONFIG_FILE
from runner.terminal.options import PlayOptions, load_and_warn
from shared_scoring.leaderboard.ranking import RANKED_GAMES
from shared_scoring.protocol.hosted import MAX_OPEN_GAMES
from shared_scoring.transcript.schema import GameKind
from shared_scoring.verdict import Track


@contextmanager
def open_benches(
    options: PlayOptions,
    names: Sequence[str | None],
    reporter: Reporter,
    *,
    watch: bool,
    workers: int = 1,
    at_terminal: bool = False,
) -> Iterator[tuple[list[Bench], Seats]]:
    """Open a bench for each player, on one budget. Every setting and name is read before anything is started.

    `at_terminal` says that a person follows each move there.
    """

    def on_wait(cause: str, seconds: float) -> None:
        reporter.notice(f"{cause}; trying again in {seconds:.0f} s")

    sources = load_and_warn()
    submit, settings, game = read_options(sources, options, workers)
    players = choose_players(sources, options, names, reporter, on_wait)
    hosted = HostedBoard(submit, on_wait) if game.mode == "hosted" else None

    with ExitStack() as stack:
        seats = hosted.seat if hosted else local_seats(stack.enter_context(open_games(game, workers)))
        # Only the game itself can say what it is: a practice table may be behind `attach`.
        with seats(0) as seat:
            kind: GameKind = seat.kind
        if hosted:
            settings = replace(settings, seeds=(hosted.series,), runs_per_seed=options.games or RANKED_GAMES)
            port = None if sources.find("SUBMIT_URL", "submitUrl") else submit.url.port  # where other commands look
            viewer = hosted_viewer(hosted, port, stack, reporter.notice) if watch else None
            targets = []
            stack.callback(hosted.leave)
        else:
            viewer = live_viewer(settings, submit, stack, reporter.notice) if watch else None
            targets = event_targets(viewer, settings, submit, reporter.notice)
        if viewer:
            viewer.open("/live")
        events = stack.enter_context(LiveEvents(targets, submit))
        live = LiveReporter(reporter, events.send, Pacer(viewer, at_terminal=at_terminal))
        budget, folder = Budget(options.max_cost, in_all=options.budget), RunsFolder(settings.runs_dir)
        track = Track(kind, settings.deck, settings.stake, settings.target_ante)
        for player in players:
            rename_older_games(player, folder, track, settings.seeds)
        benches = [
            Bench(
                player=player,
                folder=folder,
                track=track,
                settings=settings,
                submit=submit,
                viewer=viewer,
                hosted=hosted,
                submits_all=options.submit,
                has_rivals=len(players) > 1,
                budget=budget.share(),
                guard=DealGuard(is_on=hosted is not None and not options.keep_going),
                reporter=live,
            )
            for player in players
        ]
        if options.budget:
            open_budget(benches, stack)
        yield benches, seats


def read_options(sources: Sources, options: PlayOptions, workers: int) -> tuple[SubmitSettings, PlaySettings, GameSpec]:
    """Return the settings with the options laid over them, and refuse options that clash."""
    submit, settings, game = submit_settings(sources), play_settings(sources), game_spec(sources)
    if options.no_submit:
        submit = replace(submit, turned_off_by="--no-submit")
    settings = replace(
        settings,
        seeds=settings.seeds if options.seeds is None else parse_seeds(options.seeds),
        runs_per_seed=options.runs_per_seed or settings.runs_per_seed,
        runs_dir=options.runs_dir or settings.runs_dir,
    )
    game = replace(game, mode=options.game or game.mode, port=options.game_port or game.port)
    check_options(options, workers, is_hosted=game.mode == "hosted")
    return submit, settings, game


def choose_players(
    sources: Sources,
    options: PlayOptions,
    names: Sequence[str | None],
    reporter: Reporter,
    on_wait: Callable[[str, float], None] = lambda cause, seconds: None,
) -> list[PlayerConfig]:
    """Return those who play, each once: the named players, and with --all the enabled presets that can be read."""
    named = [name for name in names if name or not options.all_presets]
    found = _enabled_presets(sources, options, reporter, on_wait) if options.all_presets else []
    players: dict[str, PlayerConfig] = {}
    folder = RunsFolder(options.runs_dir or play_settings(sources).runs_dir)
    for player in found + find_players(sources, named, options.prompt_dir, on_wait, has_others=bool(found)):
        if player.setup:
            from runner.bench.twins import told_apart  # slow to import

            player = told_apart(player, sources, folder)
        if (first := players.setdefault(player.key, player)) is not player:
            reporter.notice(f"{player.name} is the same player as {first.name}, with the same setup, and plays once")
    if options.until_clear and len(players) < 2:
        raise RunnerFault("--until-clear compares players, so it needs at least two different ones.")
    return list(players.values())


def _enabled_presets(
    sources: Sources, options: PlayOptions, reporter: Reporter, on_wait: Callable[[str, float], None]
) -> list[PlayerConfig]:
    players = []
    for preset in presets_of(sources):
        try:
            if preset.enabled:
                players += find_players(sources, [preset.name], options.prompt_dir, on_wait, has_others=True)
        except (SettingsError, RunnerFault) as error:
            reporter.left_out(f"{preset.label} is left out: {error}")
    if not players:
        raise RunnerFault(f"--all found no enabled preset that can play in the `models` of {CONFIG_FILE}.")
    return players


def check_options(options: PlayOptions, workers: int, *, is_hosted: bool) -> None:
    """Refuse options that clash with each other, or with the track."""
    counts = {"--games": options.games, "--precision": options.precision, "--until-clear": options.until_clear}
    given = [flag for flag, value in counts.items() if value]
    if len(given) > 1:
        raise RunnerFault(f"{' and '.join(given)} each say how many games to play, so give only one.")
    if options.submit and options.no_submit:
        raise RunnerFault("--submit and --no-submit cannot both be given.")
    if not is_hosted:
        if given:
            raise RunnerFault(
                f"{given[0]} is for --game hosted. Other games are counted by --seeds and --runs-per-seed."
            )
    elif options.seeds is not None or options.runs_per_seed:
        raise RunnerFault(
            "--seeds and --runs-per-seed do not apply to hosted games: the board draws a secret seed for each. "
            "`runner bench --games N` says how many to play."
        )
    elif options.game_port:
        raise RunnerFault("--game-port does not apply to hosted games: they are played on the board at SUBMIT_URL.")
    elif workers > MAX_OPEN_GAMES:
        raise RunnerFault(f"a key may have {MAX_OPEN_GAMES} hosted games open, so --jobs cannot be {workers}.")
