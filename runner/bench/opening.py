"""What `runner live` and `runner bench` share: all that must be open while games are played."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from runner.bench.bench import Bench
from runner.bench.budget import Budget
from runner.bench.jobs import Seats
from runner.bench.player_config import PlayerConfig, find_players
from runner.bench.watching import Pacer, check_live_board, live_viewer
from runner.board.hosted import HostedGames
from runner.board.live import LiveEvents
from runner.board.viewer import Viewer, open_viewer
from runner.faults import RunnerFault
from runner.games.opening import SeatSource, open_games
from runner.network import is_loopback
from runner.session.folder import RunsFolder
from runner.settings import (
    game_spec,
    parse_seeds,
    play_settings,
    submit_settings,
)
from runner.terminal.options import PlayOptions, load_and_warn
from shared_scoring.leaderboard.ranking import RANKED_GAMES
from shared_scoring.protocol.hosted import MAX_OPEN_GAMES
from shared_scoring.transcript.schema import GameKind
from shared_scoring.verdict import Track


@contextmanager
def open_bench(
    choices: PlayOptions,
    *,
    jobs: int,
    watch: bool,
    on_wait: Callable[[str, float], None],
    on_notice: Callable[[str], None] = lambda notice: None,
    at_terminal: bool = False,
) -> Iterator[tuple[Bench, Seats]]:
    with open_benches(
        choices, [choices.player], jobs=jobs, watch=watch, on_wait=on_wait, on_notice=on_notice, at_terminal=at_terminal
    ) as ([bench], seat):
        yield bench, seat


@contextmanager
def open_benches(
    choices: PlayOptions,
    players: Sequence[str | None],
    *,
    jobs: int,
    watch: bool,
    on_wait: Callable[[str, float], None],
    on_notice: Callable[[str], None] = lambda notice: None,
    at_terminal: bool = False,
) -> Iterator[tuple[list[Bench], Seats]]:
    """A bench for each player, on one budget. Every setting and name is read before anything is started.

    `at_terminal` says that a person follows each move there.
    """
    sources = load_and_warn()
    submit, settings, game = submit_settings(sources), play_settings(sources), game_spec(sources)
    if choices.no_submit:
        submit = replace(submit, turned_off_by="--no-submit")
    settings = replace(
        settings,
        seeds=settings.seeds if choices.seeds is None else parse_seeds(choices.seeds),
        runs_per_seed=choices.runs_per_seed or settings.runs_per_seed,
        runs_dir=choices.runs_dir or settings.runs_dir,
    )
    game = replace(game, mode=choices.game or game.mode, port=choices.game_port or game.port)
    _refuse_misfits(choices, jobs, is_hosted=game.mode == "hosted")
    entrants: dict[str, PlayerConfig] = {}
    for entrant in find_players(sources, players, choices.prompt_dir, on_wait):
        if (first := entrants.setdefault(entrant.key, entrant)) is not entrant:
            on_notice(f"{entrant.name} is the same player as {first.name}, with the same setup, and plays once")
    hosted = HostedGames(submit, on_wait) if game.mode == "hosted" else None

    with ExitStack() as stack:
        games: SeatSource = hosted or stack.enter_context(open_games(game, jobs))
        # Only the game itself can say what it is: a practice table may be behind `attach`.
        with games.seat(0) as link:
            kind: GameKind = link.kind
        targets: list[tuple[str, str | None]] = []
        if hosted:  # the board itself shows the games live
            settings = replace(settings, seeds=(hosted.series,), runs_per_seed=choices.games or RANKED_GAMES)
            viewer = Viewer(hosted.address, None, started=False) if watch else None
            if watch and not sources.find("SUBMIT_URL", "submitUrl"):
                viewer = _dealing_viewer(hosted, settings.viewer_port, stack, on_notice) or viewer
        else:
            viewer = live_viewer(settings, submit, stack, on_notice) if watch else None
            if viewer:
                targets.append((viewer.url, viewer.ingest_key))
            if settings.live_ingest_url:
                targets.append((settings.live_ingest_url, settings.live_ingest_key))
                if not (viewer and f"{settings.live_ingest_url}/".startswith(f"{viewer.url}/")):
                    check_live_board(settings, submit, on_notice)
        if viewer:
            viewer.open("/live")
        bench = Bench(
            entrant=entrant,
            has_rivals=len(entrants) > 1,
            folder=RunsFolder(settings.runs_dir),
            track=Track(kind, settings.deck, settings.stake, settings.target_ante),
            settings=settings,
            submit=submit,
            viewer=viewer,
            hosted=hosted,
            submits_all=choices.submit,
            pace=Pacer(viewer if viewer and is_loopback(viewer.url) else None, at_terminal=at_terminal),
            budget=Budget(choices.max_cost),
            send_event=stack.enter_context(LiveEvents(targets, submit)).send,
        )
        yield [replace(bench, entrant=each, budget=bench.budget.share()) for each in entrants.values()], games.seat


def _refuse_misfits(choices: PlayOptions, jobs: int, *, is_hosted: bool) -> None:
    if choices.submit and choices.no_submit:
        raise RunnerFault("--submit and --no-submit cannot both be given.")
    if not is_hosted:
        if choices.games:
            raise RunnerFault("--games is for --game hosted. Other games are counted by --seeds and --runs-per-seed.")
    elif choices.seeds is not None or choices.runs_per_seed:
        raise RunnerFault(
            "--seeds and --runs-per-seed do not apply to hosted games: the board draws a secret seed for each. "
            "`runner bench --games N` says how many to play."
        )
    elif choices.game_port:
        raise RunnerFault("--game-port does not apply to hosted games: they are played on the board at SUBMIT_URL.")
    elif jobs > MAX_OPEN_GAMES:
        raise RunnerFault(f"a key may have {MAX_OPEN_GAMES} hosted games open, so --jobs cannot be {jobs}.")


def _dealing_viewer(hosted: HostedGames, port: int, stack: ExitStack, say: Callable[[str], None]) -> Viewer | None:
    """Where the user has named no board, and none is at the default address, the viewer is started and deals."""
    if hosted.address != f"http://127.0.0.1:{port}":
        return None
    viewer = stack.enter_context(open_viewer(port))
    if viewer.url != hosted.address:
        return None
    if viewer.started:
        hosted.may_be_temporary = True
        say(
            "SUBMIT_URL is not set, so the local viewer deals. It closes with this command, and its games count on "
            "no other board; `server serve` shows them again. To play on another board, set SUBMIT_URL."
        )
    return viewer
