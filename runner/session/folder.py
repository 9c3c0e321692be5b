"""The folder of a user's runs.

NAME.journal.jsonl   a game in progress, or waiting to be resumed
NAME.json.gz         its transcript; final once the journal is gone
NAME.deal            the id under which a board was asked for a hosted game, until that game has ended
spending/NAME.jsonl  the ledger of a player on a track
sent/BOARD/DIGEST    an empty mark: that board holds the transcript with that digest
"""

import gzip
import hashlib
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import httpx
from filelock import FileLock, Timeout

from runner.faults import RunnerFault
from runner.network import runs_url
from runner.session.journal import read_journal
from runner.session.ledger import Ledger
from shared_scoring.system.atomic_write import atomic_write
from shared_scoring.verdict import Track

_JOURNAL, _TRANSCRIPT, _DEAL = ".journal.jsonl", ".json.gz", ".deal"


@dataclass(frozen=True)
class GameKey:
    """Identifies one game of a player. Its name is all that a later command needs to find the game again."""

    player: str  # whatever tells one player's games from another's
    track: Track
    seed: str
    repeat: int
    kept_as: str | None = None  # the name of a paused game in another setup's matrix

    @property
    def name(self) -> str:
        """The stem of the game's files."""
        if self.kept_as:
            return self.kept_as
        track = self.track
        fields = "\0".join([self.player, track.game, track.deck, track.stake, str(track.target_ante), self.seed])
        readable = "-".join(map(_readable, (self.player, self.seed)))
        return f"{readable}-{hashlib.sha256(fields.encode()).hexdigest()[:8]}-r{self.repeat}".lstrip("-")

    @property
    def label(self) -> str:
        """The game's name for the user. A hosted game's seed is not known, and `seed` then stands for its board."""
        return f"{'Game' if self.track.game == 'hosted' else self.seed} #{self.repeat + 1}"

    def game_id(self, model_name: str, now_ms: int) -> str:
        """Make the id that the game has in its transcript and its live events."""
        return f"{model_name}:{self.seed[:40]}:r{self.repeat}:{now_ms}"


def _readable(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")[-40:]


class RunsFolder:
    """Finds, locks and writes the files of games by their `GameKey.name`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def journal(self, name: str) -> Path:
        """Return the path of a game's journal."""
        return self.path / f"{name}{_JOURNAL}"

    def transcript(self, name: str) -> Path:
        """Return the path of a game's transcript."""
        return self.path / f"{name}{_TRANSCRIPT}"

    def ledger(self, key: GameKey) -> Ledger:
        """Return the ledger of the key's player, track and seed. The seed is empty, or stands for a board."""
        return Ledger(self.path / "spending" / f"{key.name.rpartition('-r')[0]}.jsonl")

    def named_like(self, player: str) -> list[tuple[str, int]]:
        """List the name and repeat of the games that may be a player's, on any track and seed."""
        start = _readable(player)
        names = {p.name.removesuffix(end) for end in (_JOURNAL, _TRANSCRIPT) for p in self.path.glob(f"{start}*{end}")}
        return [(name, int(repeat)) for name in sorted(names) if (repeat := name.rpartition("-r")[2]).isdecimal()]

    def name_of(self, transcript: Path) -> str:
        """Return the name of the game that a transcript is of."""
        return transcript.name.removesuffix(_TRANSCRIPT)

    def is_finished(self, name: str) -> bool:
        return self.transcript(name).exists() and not self.journal(name).exists()

    def is_used(self, name: str) -> bool:
        """Whether the game has a journal or a transcript."""
        return self.journal(name).exists() or self.transcript(name).exists()

    def unused_repeat(self, key: GameKey) -> GameKey:
        """Find an unused repeat of the key by halving, since an agent in training may play one seed very often."""

        def is_free(repeat: int) -> bool:
            return not self.is_used(replace(key, repeat=repeat).name)

        free = 0
        while not is_free(free):
            free = 2 * free + 1
        return replace(key, repeat=bisect_left(range(free), True, key=is_free))

    def unfinished_repeats(self, key: GameKey) -> list[GameKey]:
        """Find the unfinished games of the key's player, track and seed, the last first."""
        stem = key.name.removesuffix(str(key.repeat))
        ends = {
            path.name[len(stem) : -len(end)] for end in (_JOURNAL, _DEAL) for path in self.path.glob(f"{stem}*{end}")
        }
        return [replace(key, repeat=repeat) for repeat in sorted(map(int, filter(str.isdecimal, ends)), reverse=True)]

    def used_repeats(self, key: GameKey) -> list[GameKey]:
        """Return the games of the key's player, track and seed that have any file."""
        stem = key.name.removesuffix(str(key.repeat))
        ends = {path.name[len(stem) :].partition(".")[0] for path in self.path.glob(f"{stem}*")}
        return [replace(key, repeat=int(end)) for end in sorted(ends) if end.isdecimal()]

    def rename(self, old: str, new: str) -> None:
        """Give a game's files another name, unless a game has that name or either is being played."""
        with self.claim(old) as has_old, self.claim(new) as has_new, self._writing():
            if has_old and has_new and not (self.is_used(new) or self.is_begun(new)):
                # The transcript goes last, since without its journal it would look finished.
                for path_of in (self._deal, self.journal, self.transcript):
                    with suppress(FileNotFoundError):
                        path_of(old).rename(path_of(new))

    def unfinished(self) -> list[tuple[str, int]]:
        """List the name and repeat of every game that has a journal."""
        names = sorted(path.name.removesuffix(_JOURNAL) for path in self.path.glob(f"*{_JOURNAL}"))
        return [(name, int(repeat)) for name in names if (repeat := name.rpartition("-r")[2]).isdecimal()]

    def transcripts(self, *, finished_only: bool = False) -> list[Path]:
        """List the folder's transcripts, by name."""
        paths = sorted(self.path.glob(f"*{_TRANSCRIPT}"))
        return [path for path in paths if not finished_only or self.is_finished(self.name_of(path))]

    @contextmanager
    def claim(self, name: str) -> Iterator[bool]:
        """Lock a game, and yield whether that worked. It does not while another process is playing it."""
        with self._writing():
            (self.path / "locks").mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / "locks" / name, thread_local=False)  # another thread may end the game
            with suppress(Timeout):
                lock.acquire(blocking=False)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    @contextmanager
    def claim_repeat(self, first: GameKey, *, resume: bool) -> Iterator[GameKey]:
        """Lock the latest unfinished game that nobody is playing, if one is wanted, or else a repeat never used."""
        for key in self.unfinished_repeats(first) if resume else ():
            with self.claim(key.name) as claimed:
                is_dealt = self._deal(key.name).exists() and not self.is_finished(key.name)
                if claimed and (is_dealt or read_journal(self.journal(key.name))):
                    yield key
                    return
        with self.claim_unused(first) as key:
            yield key

    @contextmanager
    def claim_unused(self, first: GameKey) -> Iterator[GameKey]:
        """Lock a repeat that has neither a journal nor a transcript."""
        for repeat in count(self.unused_repeat(first).repeat):
            key = replace(first, repeat=repeat)
            with self.claim(key.name) as claimed:
                if claimed and not self.is_used(key.name):
                    yield key
                    return

    def save(self, name: str, body: bytes, *, finished: bool) -> Path:
        """Write a transcript. A finished game's journal goes only once the whole transcript is on the disk."""
        path = self.transcript(name)
        with self._writing():
            atomic_write(path, gzip.compress(body, compresslevel=4, mtime=0))
            if finished:
                self.journal(name).unlink(missing_ok=True)
        return path

    def begin_journal(self, name: str, first_line: bytes) -> None:
        """Give a game that began elsewhere a journal, in one step."""
        with self._writing():
            atomic_write(self.journal(name), first_line)

    def keep_deal(self, name: str, new_id: str) -> str:
        """Return the game's `clientGameId`: the one that it has, or else the new one, once that is on the disk."""
        with self._writing():
            if not (path := self._deal(name)).exists():
                atomic_write(path, f"{new_id}\n".encode())
            return path.read_bytes().decode("utf-8-sig", "replace").strip()

    def drop_deal(self, name: str) -> None:
        """Forget the game's `clientGameId`."""
        with self._writing():
            self._deal(name).unlink(missing_ok=True)

    def is_begun(self, name: str) -> bool:
        """Whether the game is waiting to be resumed, or has been asked of a board."""
        return self.journal(name).exists() or self._deal(name).exists()

    def _deal(self, name: str) -> Path:
        return self.path / f"{name}{_DEAL}"

    def set_aside(self, name: str, stamp: int) -> Path:
        """Move the files of a game that cannot go on to a folder of their own, and return that."""
        folder = self.path / "set-aside" / str(stamp)
        with self._writing():
            folder.mkdir(parents=True, exist_ok=True)
            for path in (self.transcript(name), self.journal(name)):
                if path.exists():
                    path.replace(folder / path.name)
        return folder

    def was_sent(self, board: httpx.URL, body: bytes) -> bool:
        """Whether that board is known to hold this transcript."""
        return self._sent_mark(board, body).exists()

    def mark_sent(self, board: httpx.URL, body: bytes) -> None:
        """Note that the board holds this transcript."""
        with suppress(OSError):  # it would only be sent again, which is harmless
            mark = self._sent_mark(board, body)
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()

    def _sent_mark(self, board: httpx.URL, body: bytes) -> Path:
        address = str(runs_url(board).copy_with(userinfo=b"", query=None)).encode()
        return self.path / "sent" / hashlib.sha256(address).hexdigest()[:16] / hashlib.sha256(body).hexdigest()[:32]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunnerFault(f"the runs folder {self.path} cannot be written: {error.strerror}") from None
