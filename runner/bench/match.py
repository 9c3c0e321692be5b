"""Playing one slot's game: begin or resume it, play it out, and keep its transcript whatever happens."""

import platform
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from runner.bench.budget import Budget
from runner.bench.entrant import Entrant
from runner.board import events
from runner.faults import Fault, GameFault, ProviderFault
from runner.games.link import GameLink
from runner.play.loop import Ending, Limits, play_out
from runner.play.session import Diverged, Session, now_ms, seat_at
from runner.players.player import Player
from runner.runs.folder import RunsFolder, Slot
from runner.runs.following import Lookout, variant_to_resume
from runner.runs.journal import Journal, read_journal
from shared_scoring.codec import encode_transcript
from shared_scoring.referee.entries import JOURNAL_FORMAT, Began
from shared_scoring.referee.record import GameRecord
from shared_scoring.referee.seat import Seat
from shared_scoring.transcript import Config, Model, Move, Transcript


@dataclass(frozen=True)
class Played:
    slot: Slot
    ending: Ending
    transcript: Transcript | None = None  # None if no move was made
    body: bytes = b""
    path: Path | None = None


@dataclass(frozen=True, kw_only=True)
class Match:
    """All that is the same for every game of a command."""

    entrant: Entrant
    folder: RunsFolder
    limits: Limits = field(default_factory=Limits)
    budget: Budget = field(default_factory=lambda: Budget(None))
    submitter: str | None = None
    send_event: Callable[[events.Event], None] = lambda event: None
    on_begin: Callable[[Slot, GameRecord], None] = lambda slot, record: None
    on_move: Callable[[Slot, GameRecord, Move], None] = lambda slot, record, move: None
    on_warning: Callable[[Slot, str], None] = lambda slot, warning: None

    def play(self, slot: Slot, link: GameLink, interrupted: Callable[[], bool] = lambda: False) -> Played:
        """The caller has claimed the slot. A fault is returned, not raised, once there is a game to keep."""
        if link.kind != slot.track.game:
            raise GameFault(f"this job's game is {link.kind}, but the first job's is {slot.track.game}")
        path = self.folder.journal(slot.name)
        record = read_journal(path)
        track = slot.track
        config = Config(
            deck=track.deck, stake=track.stake, seed=slot.seed, target_ante=track.target_ante, game=track.game
        )
        seat = seat_at(link, config, variant_to_resume(record))
        with (
            closing(self.entrant.make_player()) as player,
            closing(Journal(path, durable=not self.entrant.is_baseline)) as journal,
        ):
            resuming = record is not None
            if record is None:
                began = self._began(slot, player, config, seat)
                journal.write(began)
                record = GameRecord(began)
            session = Session(seat, record, journal.write)
            try:
                self.on_begin(slot, record)
                if resuming:
                    session.catch_up(self.entrant.build)
                ending = self._play_out(slot, session, player, interrupted)
            except Fault as fault:
                if isinstance(fault, ProviderFault):
                    self.budget.add(fault.cost_usd or 0)
                ending = Ending("error", self.entrant.scrubber.text(str(fault)), finished=False, fault=fault)
        self.send_event(events.result_event(record, ending.outcome))
        return self._keep(slot, record, ending)

    def _began(self, slot: Slot, player: Player, config: Config, seat: Seat) -> Began:
        model, now = msgspec.convert(self.entrant.scrubber.value(msgspec.to_builtins(player.model)), Model), now_ms()
        return Began(
            format=JOURNAL_FORMAT,
            game_id=slot.game_id(model.name, now),
            ts=now,
            build=self.entrant.build,
            submitter=self.submitter,
            model=model,
            config=config,
            state=seat.state,
        )

    def _play_out(self, slot: Slot, session: Session, player: Player, interrupted: Callable[[], bool]) -> Ending:
        record = session.record
        lookout = Lookout(record, lambda warning: self.on_warning(slot, self.entrant.scrubber.text(warning)))

        def on_move(move: Move) -> None:
            self.send_event(events.decision_event(record, move))
            self.send_event(events.state_event(record))
            self.on_move(slot, record, move)
            lookout.look()

        lookout.look()
        self.send_event(events.state_event(record))
        return play_out(
            session,
            player,
            self.entrant.scrubber,
            self.limits,
            reason_to_pause=lambda: "interrupted" if interrupted() else self.budget.reason_to_stop(),
            on_decision=lambda decision: self.budget.add(decision.cost_usd),
            on_move=on_move,
        )

    def _keep(self, slot: Slot, record: GameRecord, ending: Ending) -> Played:
        played = Played(slot, ending)
        if record.moves:
            transcript = record.transcript(ending.outcome, ending.reason, now_ms(), platform.system())
            body = encode_transcript(transcript)
            played = Played(slot, ending, transcript, body, self.folder.save(slot.name, body, finished=ending.finished))
        if isinstance(ending.fault, Diverged):
            place = self.folder.set_aside(slot.name, now_ms())
            reason = f"it cannot be resumed: {ending.reason}. Its files are in {place}, and its slot is free again"
            return Played(slot, Ending("error", reason, finished=False, fault=ending.fault))
        return played
