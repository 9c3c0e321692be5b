"""The seat at a game on this machine, real or practice. The runner referees it and writes its transcript."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from typing import Self

from runner.faults import GameFault
from runner.games.link import GameLink
from runner.games.opening import Games
from runner.session.divergence import variant_to_resume
from runner.session.seat import GameResult, Seat, Seats, SessionConfig, now_ms
from shared_scoring.referee.engine import EngineReferee
from shared_scoring.referee.journal import Began, JournalEntry, Resumed
from shared_scoring.referee.record import Ending, GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.replay.compare import differing_fields, mismatches
from shared_scoring.text.formatting import move_name
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import ModelSettings, State, Transcript
from shared_scoring.transcript.truncation import fitted


class Diverged(GameFault):
    """The journal's moves no longer give the journal's states."""


def local_seats(games: Games) -> Seats:
    """Lend each job a seat at its own game."""

    @contextmanager
    def seat(job: int) -> Iterator[Seat]:
        with games.seat(job) as link:
            yield LocalSeat(link)

    return seat


class LocalSeat:
    """A `Seat` on a link. A paused game is resumed by starting its seed afresh and making its moves again."""

    def __init__(self, link: GameLink) -> None:
        self._link, self.kind = link, link.kind

    @property
    def state(self) -> State:
        return self._referee.state

    def start(self, config: SessionConfig, record: GameRecord | None) -> Began:
        self._config, self._is_new, key = config, record is None, config.key
        self._referee = self._link.referee(key.seed, key.track.deck, key.track.stake, variant_to_resume(record))
        return record.began if record else config.first_entry(self.state)

    def catch_up(self, record: GameRecord) -> Iterator[JournalEntry]:
        """Make the record's moves again, checking each state."""
        if self._is_new:
            return
        for index, move in enumerate(record.moves):
            self._expect(move.state, index)
            if not move.refused and (refusal := self._referee.attempt(Decision(tool=move.tool, args=move.args))):
                raise Diverged(f"the game now refuses {move_name(index)}: {refusal}")
        self._expect(record.state, len(record.moves))
        yield Resumed(build=self._config.build, hand_order=tuple(hand.name for hand in self.state.poker_hands))

    def attempt(self, decision: Decision, settings: ModelSettings | None) -> str | None:
        return self._referee.attempt(decision)

    def ending(self, by_the_record: Ending | None) -> Ending | None:
        return by_the_record

    def transcript(self, record: GameRecord, ending: Ending) -> Transcript:
        return self._encoded(record, ending)[0]

    def end(self, record: GameRecord, ending: Ending) -> GameResult:
        """Save the transcript. An unfinished game keeps its journal too, unless nothing was ever decided in it."""
        key, folder = self._config.key, self._config.folder
        result = GameResult(key, ending)
        if not folder:
            return result
        if record.moves:
            transcript, body = self._encoded(record, ending)
            result = GameResult(key, ending, transcript, body, folder.save(key.name, body, finished=ending.finished))
        if isinstance(ending.fault, Diverged):
            reason = self._config.set_aside(f"it cannot be resumed: {ending.reason}")
            return GameResult(key, ending._replace(reason=reason))
        if not (record.moves or record.pending_decision):
            with suppress(OSError):
                folder.journal(key.name).unlink()
        return result

    def admits(self, tool: str, args: object) -> bool:
        """Say whether the referee would pass a move on to the game."""
        return self._referee.admits(tool, args)

    def copy(self) -> Self:
        """Return the same seat at a copy of its practice game, with no runs folder."""
        assert isinstance(self._referee, EngineReferee)
        clone = copy(self)
        clone._referee, clone._config = self._referee.copy(), replace(self._config, folder=None)
        return clone

    def _encoded(self, record: GameRecord, ending: Ending) -> tuple[Transcript, bytes]:
        transcript, body = fitted(record.transcript(ending, now_ms(), platform.system()))
        self._config.warn_if_truncated(transcript)
        return transcript, body

    def _expect(self, recorded: State, index: int) -> None:
        journalled, seen = facts_of([recorded, self.state])
        if fields := differing_fields(journalled, seen):
            field, was, now = next(mismatches(fields[0], journalled, seen))
            raise Diverged(f"before {move_name(index)}, {field} was {was} and is now {now}")
