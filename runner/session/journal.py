"""A game's journal on disk: JSON Lines, appended as the game goes."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from runner.faults import RunnerFault
from runner.privacy import Scrubber
from shared_scoring.referee.journal import JOURNAL_FORMAT, Began, Decided, JournalEntry
from shared_scoring.referee.record import GameRecord

_DECODER = msgspec.json.Decoder(JournalEntry)
_ENCODER = msgspec.json.Encoder()


class _Stamp(msgspec.Struct):
    format: int


def read_journal(path: Path, scrubber: Scrubber | None = None) -> GameRecord | None:
    """Read a game's record, or None if nothing was written whole. A last line that a crash cut short is ignored.

    A game that is to be sent anywhere needs the `scrubber`: an older release, or one that did not yet know of a
    secret, may have written it down.
    """
    try:
        lines = path.read_bytes().split(b"\n")[:-1]
    except FileNotFoundError:
        return None
    except OSError as error:
        raise RunnerFault(f"{path}: cannot be read: {error.strerror}") from None
    record = None
    for number, line in enumerate(lines, 1):
        try:
            if record:
                entry = _DECODER.decode(line)
                record.add(scrubber.entry(entry) if scrubber else entry)
            elif (found := msgspec.json.decode(line, type=_Stamp).format) > JOURNAL_FORMAT:
                raise RunnerFault(f"{path} is in journal format {found}; resuming it needs a newer runner")
            else:
                began = msgspec.json.decode(line, type=Began)
                record = GameRecord(scrubber.began(began) if scrubber else began)
        except (msgspec.DecodeError, ValueError) as error:
            advice = "Delete that line and those after it to resume from there, or move the file away to start afresh"
            raise RunnerFault(f"{path}, line {number}, is damaged: {error}. {advice}.") from None
    return record


class Journal:
    """Appends entries to a journal. With `durable`, each decision is on the disk itself before its move is made."""

    def __init__(self, path: Path, *, durable: bool) -> None:
        self._path, self._durable = path, durable
        try:
            self._file = path.open("a+b")
            self._file.seek(0)
            self._file.truncate(self._file.read().rfind(b"\n") + 1)
        except OSError as error:
            raise self._fault(error) from None

    def write(self, entry: JournalEntry) -> None:
        try:
            self._file.write(_ENCODER.encode(entry) + b"\n")
            self._file.flush()
            if self._durable and isinstance(entry, Decided):
                os.fsync(self._file.fileno())
        except OSError as error:
            raise self._fault(error) from None

    def close(self) -> None:
        with suppress(OSError):  # every entry was flushed, or its failure has been reported
            self._file.close()

    def _fault(self, error: OSError) -> RunnerFault:
        return RunnerFault(f"{self._path}: cannot be written: {error.strerror}")
