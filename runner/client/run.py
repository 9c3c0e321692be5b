"""One game whose moves come from outside, with its journal and transcript if it is kept."""

import logging
import platform
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from runner.faults import RunnerFault
from runner.games.link import GameLink
from runner.play.loop import Ending, due_ending
from runner.play.session import Diverged, Session, now_ms, seat_at
from runner.runs.folder import RunsFolder, Slot
from runner.runs.following import Lookout, variant_to_resume
from runner.runs.journal import Journal, read_journal
from shared_scoring.codec import encode_transcript
from shared_scoring.referee.entries import JOURNAL_FORMAT, Began, Build, JournalEntry
from shared_scoring.referee.record import GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript import Config, Model, Move, Transcript
from shared_scoring.verdict import Track

LEFT = Ending("cap", "its player left it unfinished", finished=False)

_log = logging.getLogger("runner")


class Run:
    """What it opens goes on `stack`, which its owner closes once the game has ended or is left."""

    def __init__(self, stack: ExitStack, folder: RunsFolder | None, illegal_limit: int) -> None:
        self._stack, self._folder, self._illegal_limit = stack, folder, illegal_limit
        self._journal: Journal | None = None
        self._name = ""
        self._since = time.monotonic()
        self.ending: Ending | None = None
        self.path: Path | None = None

    def begin(
        self, link: GameLink, config: Config, model: Model, build: Build, submitter: str | None, *, resume: bool
    ) -> None:
        assert config.target_ante
        track = Track(game=link.kind, deck=config.deck, stake=config.stake, target_ante=config.target_ante)
        slot, record = self._claim(model.model_id, track, config.seed, resume)
        seat = seat_at(link, config, variant_to_resume(record))
        if self._folder:
            self._name = slot.name
            self._journal = self._stack.enter_context(closing(Journal(self._folder.journal(slot.name), durable=True)))
        if record:
            self._resume(Session(seat, record, self._write), build)
            return
        now = now_ms()
        began = Began(
            format=JOURNAL_FORMAT,
            game_id=slot.game_id(model.name, now),
            ts=now,
            build=build,
            submitter=submitter,
            model=model,
            config=config,
            state=seat.state,
        )
        self._write(began)
        self._session = Session(seat, GameRecord(began), self._write)
        self._lookout = self._new_lookout()

    @property
    def record(self) -> GameRecord:
        return self._session.record

    def play(self, decision: Decision) -> Move:
        self._session.decide(decision, elapsed_ms=round((time.monotonic() - self._since) * 1000))
        move = self._session.move()
        self._lookout.look()
        self._since = time.monotonic()
        return move

    def due_ending(self) -> Ending | None:
        return due_ending(self.record, self._illegal_limit)

    def end(self, ending: Ending) -> None:
        """An unfinished game keeps its journal, unless nothing was ever decided in it."""
        self.ending = ending
        if not (self._folder and self._journal):
            return
        self._journal.close()
        if self.record.moves:
            body = encode_transcript(self.transcript())
            self.path = self._folder.save(self._name, body, finished=ending.finished)
        elif not self.record.undone:
            with suppress(OSError):
                self._folder.journal(self._name).unlink()

    def transcript(self) -> Transcript:
        if not self.record.moves:
            raise RunnerFault("a transcript needs at least one move")
        ending = self.ending or LEFT
        return self.record.transcript(ending.outcome, ending.reason, now_ms(), platform.system())

    def _new_lookout(self) -> Lookout:
        seed = self.record.began.config.seed
        return Lookout(self.record, lambda warning: _log.warning("%s: %s", seed, warning))

    def _write(self, entry: JournalEntry) -> None:
        if self._journal:
            self._journal.write(entry)

    def _claim(self, player: str, track: Track, seed: str, resume: bool) -> tuple[Slot, GameRecord | None]:
        """The latest unfinished game that nobody is playing, if one is wanted; or else a slot never used."""
        folder = self._folder
        if folder is None:
            return Slot(player, track, seed, 0), None
        first = Slot(player, track, seed, 0)
        for slot in folder.unfinished_repeats(first) if resume else ():
            with ExitStack() as held:
                if held.enter_context(folder.claim(slot.name)) and (record := read_journal(folder.journal(slot.name))):
                    self._stack.push(held.pop_all())
                    return slot, record
        slot = folder.unused_repeat(first)
        while True:
            with ExitStack() as held:
                if held.enter_context(folder.claim(slot.name)) and not folder.is_used(slot.name):
                    self._stack.push(held.pop_all())
                    return slot, None
            slot = replace(slot, repeat=slot.repeat + 1)

    def _resume(self, session: Session, build: Build) -> None:
        assert self._folder
        assert self._journal
        self._session = session
        try:
            session.catch_up(build)
        except Diverged as fault:
            self._journal.close()
            place = self._folder.set_aside(self._name, now_ms())
            raise Diverged(f"The game cannot be resumed: {fault}. Its files are in {place}.") from None
        if session.record.undone:
            session.move()
        self._lookout = self._new_lookout()
        self._lookout.look()
