"""Brings a runs folder level with the board, which is the record of a key's hosted games.

Each step leaves files that the next command can go on from, so a kill at any moment loses nothing.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from runner.board.hosted import UnknownGame, VoidGame
from runner.faults import RunnerFault
from runner.session.folder import GameKey, RunsFolder
from runner.session.hosted import HostedBoard
from runner.session.journal import read_journal
from runner.session.transcript_files import UnreadableFile, read_transcript
from shared_scoring.referee.journal import Began
from shared_scoring.transcript.schema import as_played


class HostedFiles:
    """Finds a board's games in a runs folder by their ids, and gives a place to those that it lacks."""

    def __init__(self, board: HostedBoard, folder: RunsFolder) -> None:
        self._board, self._folder = board, folder
        self._ids: dict[Path, str] = {}  # of the transcripts that have been read

    def journals(self) -> dict[str, tuple[GameKey, Began]]:
        """Return the board's games that have a journal here, by id."""
        return {record.began.game_id: (key, record.began) for key, record in self._board.journalled(self._folder)}

    def transcripts(self) -> dict[str, Path]:
        """Return the board's games that have a transcript here, by id."""
        paths = [path for path in self._folder.transcripts() if self._board.series in path.name]
        for path in set(paths) - self._ids.keys():
            with suppress(UnreadableFile):  # it is then fetched again
                self._ids[path] = read_transcript(path).transcript.run_record.game_id
        return {self._ids[path]: path for path in paths if path in self._ids}

    def take_up(self, game_id: str, first: GameKey) -> GameKey | None:
        """Give an open game a journal, among the repeats of `first`. Return None if it is no longer open.

        The journal holds only its first line, and the seat fills in the moves. A game that a restored board has
        reopened goes beside its transcript, from which the seat makes its moves again.
        """
        if known := self.journals().get(game_id):
            return known[0]
        page = None
        with suppress(UnknownGame, VoidGame), self._board.connection() as connection:
            page = connection.moves(game_id, 0)
        if not page:
            return None
        line = msgspec.json.encode(msgspec.structs.replace(page.began, state=as_played(page.began.state))) + b"\n"
        if path := self.transcripts().get(game_id):
            name = self._folder.name_of(path)
            with self._folder.claim(name) as claimed:
                if claimed and self._folder.is_finished(name):
                    self._folder.begin_journal(name, line)
        else:
            self._fill(first, lambda name: self._folder.begin_journal(name, line))
        known = self.journals().get(game_id)
        return known[0] if known else None

    def fetch(self, run_id: str, first: GameKey) -> None:
        """Save the transcript of a game that ended elsewhere, among the repeats of `first`."""
        with suppress(VoidGame), self._board.connection() as connection:
            body = connection.transcript(run_id)
            self._fill(first, lambda name: self._folder.save(name, body, finished=True))

    def forget_unanswered_deals(self, first: GameKey) -> None:
        """Drop the deals that never led to a journal. If the board dealt such a game, it lists it as open."""
        for key in self._folder.unfinished_repeats(first):
            with suppress(RunnerFault), self._folder.claim(key.name) as claimed:  # a damaged journal stays
                if claimed and not read_journal(self._folder.journal(key.name)):
                    self._folder.drop_deal(key.name)
                    if not self._folder.transcript(key.name).exists():
                        self._folder.journal(key.name).unlink(missing_ok=True)

    def _fill(self, first: GameKey, write: Callable[[str], object]) -> None:
        with self._folder.claim_unused(first) as key:
            write(key.name)
