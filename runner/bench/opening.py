"""What `runner live` and `runner bench` share: all that must be open while games are played."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from runner.bench.bench import Bench
from runner.bench.budget import Budget
from runner.bench.entrant import find_entrant
from runner.bench.jobs import Seats
from runner.board.live import LiveEvents
from runner.board.viewer import open_viewer
from runner.games.opening import open_games
from runner.runs.folder import RunsFolder
from runner.settings import (
    game_spec,
    load_sources,
    parse_seeds,
    play_settings,
    submit_settings,
)
from runner.terminal.options import Choices
from shared_scoring.transcript import GameKind
from shared_scoring.verdict import Track


@contextmanager
def open_bench(
    choices: Choices, *, jobs: int, watch: bool, on_wait: Callable[[str, float], None]
) -> Iterator[tuple[Bench, Seats]]:
    """Every setting is read before anything is started."""
    sources = load_sources()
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
    entrant = find_entrant(sources, choices.player, choices.prompt_dir, on_wait)

    with ExitStack() as stack:
        games = stack.enter_context(open_games(game, jobs))
        # Only the game itself can say what it is: a practice table may be behind `attach`.
        with games.seat(0) as link:
            kind: GameKind = link.kind
        viewer = stack.enter_context(open_viewer(settings.viewer_port, open_browser="/live")) if watch else None
        targets = [(viewer.url, viewer.ingest_key)] if viewer else []
        if settings.live_ingest_url:
            targets.append((settings.live_ingest_url, settings.live_ingest_key))
        bench = Bench(
            entrant=entrant,
            folder=RunsFolder(settings.runs_dir),
            track=Track(kind, settings.deck, settings.stake, settings.target_ante),
            settings=settings,
            submit=submit,
            viewer=viewer,
            budget=Budget(choices.max_cost),
            send_event=stack.enter_context(LiveEvents(targets, submit)).send,
        )
        yield bench, games.seat
