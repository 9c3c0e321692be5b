"""A spot check's journal on disk: JSON Lines, with the drawn positions first and then each answer as it arrives."""

import os
from pathlib import Path

import msgspec

from runner.faults import RunnerFault
from shared_scoring.referee.turn import Decision
from shared_scoring.system.atomic_write import atomic_write

Place = tuple[str, int]  # a run's id, and the index of a move in it


class Drawn(msgspec.Struct, frozen=True, kw_only=True):
    """The first line: the games that counted when the check began, and the positions that were drawn from them."""

    games: list[str]
    places: list[Place]


class Answered(msgspec.Struct, frozen=True, tag="answered"):
    """One answer in one position."""

    place: Place
    decision: Decision


class Published(msgspec.Struct, frozen=True, tag="published"):
    """The board has taken the check."""


_LATER_LINE: msgspec.json.Decoder[Answered | Published] = msgspec.json.Decoder(Answered | Published)


class CheckJournal:
    """One check's positions and answers. Nothing is written until the first answer arrives."""

    def __init__(self, path: Path, drawn: Drawn) -> None:
        self.path, self.drawn = path, drawn
        self.answers: dict[Place, list[Decision]] = {place: [] for place in drawn.places}
        self.is_published = False
        self._length = 0  # of the whole lines on the disk

    @classmethod
    def read(cls, path: Path) -> "CheckJournal | None":
        """Read a journal, if there is one. A last line that a kill cut short is ignored."""
        try:
            lines = path.read_bytes().split(b"\n")[:-1]
            if not lines:
                return None
            journal = cls(path, msgspec.json.decode(lines[0], type=Drawn))
            for line in lines[1:]:
                journal._take(_LATER_LINE.decode(line))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise RunnerFault(f"{path}: cannot be read: {error.strerror}") from None
        except (ValueError, msgspec.DecodeError, KeyError) as error:
            raise RunnerFault(f"{path} is damaged: {error}. Add --fresh to begin another check.") from None
        journal._length = sum(len(line) + 1 for line in lines)
        return journal

    def add(self, entry: Answered | Published) -> None:
        """Append a line, and return once it is on the disk. The first replaces any earlier check's journal."""
        line = msgspec.json.encode(entry) + b"\n"
        try:
            if self._length:
                with self.path.open("r+b") as file:
                    file.seek(self._length)
                    file.truncate()
                    file.write(line)
                    file.flush()
                    os.fsync(file.fileno())
            else:
                line = msgspec.json.encode(self.drawn) + b"\n" + line
                atomic_write(self.path, line)
        except OSError as error:
            raise RunnerFault(f"{self.path}: cannot be written: {error.strerror}") from None
        self._length += len(line)
        self._take(entry)

    def decisions(self) -> list[Decision]:
        """Return all the answers so far."""
        return [decision for answers in self.answers.values() for decision in answers]

    def _take(self, entry: Answered | Published) -> None:
        if isinstance(entry, Answered):
            self.answers[entry.place].append(entry.decision)
        else:
            self.is_published = True
