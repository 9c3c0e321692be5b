"""Plays one game of a bench, and tells a reporter of it."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from math import fsum
from typing import NamedTuple

import httpx

from runner.bench.budget import Budget
from runner.bench.guards import DealGuard, play_samples
from runner.bench.player_config import PlayerConfig
from runner.board.viewer import Viewer
from runner.faults import Fault, GameFault, ProviderFault
from runner.players.player import Player
from runner.session.folder import GameKey, RunsFolder
from runner.session.hosted import HostedBoard, TakenOver
from runner.session.journal import read_journal
from runner.session.ledger import Ledger, Payment
from runner.session.seat import GameResult, Seat, SessionConfig, failure
from runner.session.session import Session
from runner.settings import PlaySettings, SubmitSettings
from shared_scoring.referee.journal import Build
from shared_scoring.referee.record import Ending, GameRecord
from shared_scoring.transcript.schema import Move
from shared_scoring.verdict import Track


class Job(NamedTuple):
    """A game to be played, with the bench that plays it."""

    bench: "Bench"
    key: GameKey

    @property
    def label(self) -> str:
        """Name the game for the user, with its player where there are several."""
        return f"{self.bench.player.name}, {self.key.label}" if self.bench.has_rivals else self.key.label


class Reporter:
    """Is told of play as it happens, from any thread. It ignores whatever a subclass does not override."""

    def notice(self, *lines: str) -> None:
        """Say something that is about no one game."""

    def left_out(self, line: str) -> None:
        """Say that a player cannot take part, though the others can."""
        self.notice(line)

    def opened(self, job: Job, record: GameRecord) -> None:
        """Report a game that is about to be played. Its record has moves if it is being resumed."""

    def ready(self, job: Job, record: GameRecord) -> None:
        """Report that a game stands where its journal left off."""

    def moved(self, job: Job, record: GameRecord, move: Move) -> None:
        """Report a move, which is the record's last."""

    def warning(self, job: Job, text: str) -> None:
        """Report a warning about a game. The text is already scrubbed."""

    def stopped(self, job: Job, record: GameRecord, ending: Ending) -> None:
        """Report that a game has ended or paused."""


@dataclass(frozen=True, kw_only=True)
class Bench:
    """Holds all that is the same for every game of one player in a command."""

    player: PlayerConfig
    folder: RunsFolder
    track: Track
    settings: PlaySettings = field(default_factory=PlaySettings)
    submit: SubmitSettings = field(default_factory=lambda: SubmitSettings(httpx.URL(), turned_off_by="this command"))
    viewer: Viewer | None = None
    hosted: HostedBoard | None = None  # the board that deals the games, if one does
    submits_all: bool = False  # practice games and baselines go to the board too
    has_rivals: bool = False  # other players share the command
    budget: Budget = field(default_factory=lambda: Budget(None))
    guard: DealGuard = field(default_factory=lambda: DealGuard(is_on=False))
    reporter: Reporter = field(default_factory=Reporter)

    def game_key(self, seed: str, repeat: int = 0) -> GameKey:
        """Return the key of the player's game on a seed."""
        return GameKey(self.player.key, self.track, seed, repeat)

    @property
    def ledger(self) -> Ledger:
        """Return the player's ledger for the track and, for hosted games, the board."""
        return self.folder.ledger(self.game_key(self.hosted.series if self.hosted else ""))

    def play(self, key: GameKey, seat: Seat, interrupted: Callable[[], bool] = lambda: False) -> GameResult:
        """Play a game that the caller has claimed. A fault is returned, not raised, once there is a game to keep."""
        if seat.kind != key.track.game:
            raise GameFault(f"this job's game is {seat.kind}, but the first job's is {key.track.game}")
        is_new = not self.folder.journal(key.name).exists()
        with self.guard.admit(key, self.budget, self._sample if is_new and not self.player.is_baseline else None):
            return self._play(key, seat, interrupted)

    def _pay_outside_a_game(self, payment: Payment) -> None:
        self.budget.add(payment.cost_usd)
        self.ledger.add(payment)

    def _enter_in_ledger(self, record: GameRecord, ending: Ending) -> None:
        """Note what a game has cost so far. An answer that lost to another runner's move is in no game."""
        answers = record.answers
        if isinstance(ending.fault, TakenOver) and record.pending_decision:
            self.ledger.add(Payment.of(answers.pop()))
        self.ledger.add(Payment(fsum(each.cost_usd or 0 for each in answers), game_id=record.began.game_id))

    def _sample(self) -> None:
        play_samples(self.player, self.track, self.budget, self._pay_outside_a_game)
        if self.player.setup:
            self.reporter.notice(f"{self.player.name} made a legal move in a sample turn; spent so far: {self.budget}")

    def _play(self, key: GameKey, seat: Seat, interrupted: Callable[[], bool]) -> GameResult:
        job, reporter, scrubber = Job(self, key), self.reporter, self.player.scrubber

        def warn(warning: str) -> None:
            reporter.warning(job, scrubber.text(warning))

        def on_move(move: Move) -> None:
            self.guard.watch(key, game.record)
            reporter.moved(job, game.record, move)

        player, build = self._player_for(key, warn)
        with closing(player):
            config = SessionConfig(
                key=key,
                folder=self.folder,
                settings=self.settings,
                model=scrubber.player(player.model),
                build=build,
                submitter=self.submit.submitter,
                scrubber=scrubber,
                warn=warn,
                durable=not self.player.is_baseline,
            )
            game = Session(seat, config)
            try:
                reporter.opened(job, game.record)
                game.resume()
                self.guard.watch(key, game.record)
                reporter.ready(job, game.record)
                ending = game.play_out(
                    player,
                    reason_to_pause=lambda: "interrupted" if interrupted() else self.budget.reason_to_stop(),
                    on_decision=lambda decision: self.budget.add(decision.cost_usd),
                    on_move=on_move,
                )
            except Fault as fault:
                ending = failure(fault, scrubber.text)
                if isinstance(fault, ProviderFault):
                    self._pay_outside_a_game(Payment(fault.cost_usd or 0))
            finally:
                game.close()
        self.guard.watch(key, game.record, ending)
        reporter.stopped(job, game.record, ending)
        result = game.end(ending)
        self._enter_in_ledger(game.record, ending)
        return result

    def _player_for(self, key: GameKey, warn: Callable[[str], None]) -> tuple[Player, Build]:
        """Make a game's player. A model goes on with a paused game under the setup that it began with."""
        setup = self.player.setup
        if setup and (record := read_journal(self.folder.journal(key.name))):
            return setup.resume(record, warn, is_own=not key.kept_as)
        return self.player.make_player(), self.player.build
