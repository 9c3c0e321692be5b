"""A game's journal on disk: JSON Lines, appended as the game goes."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from runner.faults import RunnerFault
from shared_scoring.referee.entries import JOURNAL_FORMAT, Began, Decided, JournalEntry
from shared_scoring.referee.record import GameRecord

_DECODER = msgspec.json.Decoder(JournalEntry)
_ENCODER = msgspec.json.Encoder()


class _Stamp(msgspec.Struct):
    format: int


def read_journal(path: Path) -> GameRecord | None:
    """None if nothing was written whole. A last line that a crash cut short is ignored."""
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
                record.add(_DECODER.decode(line))
            elif (found := msgspec.json.decode(line, type=_Stamp).format) > JOURNAL_FORMAT:
                raise RunnerFault(f"{path} is in journal format {found}; resuming it needs a newer runner")
            else:
                record = GameRecord(msgspec.json.decode(line, type=Began))
        except (msgspec.DecodeError, ValueError) as error:
            advice = "Delete that line and those after it to resume from there, or move the file away to start afresh"
            raise RunnerFault(f"{path}, line {number}, is damaged: {error}. {advice}.") from None
    return record


class Journal:
    """Open for appending. With `durable`, each decision is on the disk itself before its move is made."""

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
