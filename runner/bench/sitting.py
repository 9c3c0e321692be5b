"""What `runner live` and `runner bench` share: all that must be open while games are played."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace

import click

from runner.bench.budget import Budget, dollars
from runner.bench.delivery import deliver
from runner.bench.entrant import find_entrant
from runner.bench.jobs import Seats
from runner.bench.match import Match, Played
from runner.board.live import LiveEvents
from runner.board.viewer import Viewer, open_viewer
from runner.games.opening import open_games
from runner.play.loop import Limits
from runner.runs.folder import RunsFolder, Slot
from runner.settings import (
    PlaySettings,
    SubmitSettings,
    game_spec,
    load_sources,
    parse_seeds,
    play_settings,
    submit_settings,
)
from runner.terminal.options import Choices
from shared_scoring.codec import printable
from shared_scoring.transcript import GameKind
from shared_scoring.verdict import Track
from shared_scoring.words import counted


@dataclass(frozen=True)
class Sitting:
    match: Match
    seat: Seats
    track: Track
    settings: PlaySettings
    submit: SubmitSettings
    viewer: Viewer | None

    def slots(self, repeat: int) -> list[Slot]:
        return [Slot(self.match.entrant.key, self.track, seed, repeat) for seed in self.settings.seeds]

    def report(self, played: Played) -> list[str]:
        """Deliver a game that has ended, and say what became of it."""
        ending, line = played.ending, f"{played.slot.seed} #{played.slot.repeat + 1}: "
        line += ending.outcome if ending.finished else f"unfinished ({ending.outcome})"
        if played.transcript:
            record = played.transcript.run_record
            cost = dollars(record.cost_usd, partial=record.cost_partial)
            line += f", score {record.score:.1f}, {counted(record.actions, 'move')}, cost {cost}"
        details = [ending.reason, played.path and self.match.entrant.scrubber.text(f"saved: {played.path}")]
        details += deliver(played, self.match.folder, self.submit, self.viewer.url if self.viewer else None)
        return [printable(line), *(printable(f"  {detail}") for detail in details if detail)]

    def linger(self) -> None:
        """Keep a viewer that was started for a person at a terminal, who is probably still looking at it."""
        if self.viewer and self.viewer.started and sys.stdout.isatty():
            wait_at(self.viewer)


def wait_at(viewer: Viewer) -> None:
    click.echo(f"The board is open at {viewer.url} (Ctrl-C closes it).")
    with suppress(KeyboardInterrupt):
        viewer.wait()


@contextmanager
def open_sitting(
    choices: Choices, *, jobs: int, watch: bool, on_wait: Callable[[str, float], None]
) -> Iterator[Sitting]:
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
        match = Match(
            entrant=entrant,
            folder=RunsFolder(settings.runs_dir),
            limits=Limits(settings.max_decisions, settings.max_consecutive_illegal),
            budget=Budget(choices.max_cost),
            submitter=submit.submitter,
            send_event=stack.enter_context(LiveEvents(targets, submit)).send,
        )
        track = Track(kind, settings.deck, settings.stake, settings.target_ante)
        yield Sitting(match, games.seat, track, settings, submit, viewer)
