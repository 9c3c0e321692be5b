"""An entry as a checker sees it: its counted games, downloaded from its board, and the setup that they ask for."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TypeVar
from urllib.parse import quote

import httpx
import msgspec

from runner.bench.model_setup import ModelSetup
from runner.board.client import BoardClient, NotDelivered, explanation
from runner.board.keys import NoKey, key_for
from runner.faults import BoardFault
from runner.network import board_address
from runner.players.llm.parameters import refused_in, spec_as_begun
from runner.players.llm.prompt import load_prompt
from runner.settings import SubmitSettings
from runner.spot_check.asking import Question
from runner.spot_check.journal import Place
from shared_scoring.leaderboard.names import model_key
from shared_scoring.leaderboard.setups import body_digest
from shared_scoring.protocol.entries import EntryDetail, PublishReply
from shared_scoring.spot_check import LeftOutPosition, SpotCheck, choices, positions_at
from shared_scoring.spot_check.document import Lack
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript
from shared_scoring.transcript.schema import ModelSettings, Transcript

_NOT_TRUSTED = (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN)

Reply = TypeVar("Reply")


class BoardEntry:
    """One entry of one board. It is read with no key, and each game is downloaded once."""

    def __init__(self, board: SubmitSettings, entry_id: str) -> None:
        self._board, self.address = board, board_address(board.url)
        self._bodies: dict[str, bytes] = {}  # compressed, since an entry may have thousands of games
        self._reader = _client(replace(board, turned_off_by=None))
        try:
            reply = self._get(f"/entries/{entry_id}", f"to show entry {entry_id}")
            self.detail = self._decoded(reply, EntryDetail)
            if not self.detail.games:
                raise BoardFault(f"entry {entry_id} has no game that counts, so there is nothing to check")
            first = self.transcript(self.detail.games[0])
        except BaseException:
            self.close()
            raise
        self.id, self.games = self.detail.entry.entry_id, list(self.detail.games)
        self._model, self._prompt_hash = first.model, first.model.known_prompt(first.code_hash)

    def close(self) -> None:
        self._reader.close()

    def transcript(self, run_id: str) -> Transcript:
        """Return one of the entry's games."""
        if run_id not in self._bodies:
            body = self._get("/transcript", f"to give run {run_id}", game=run_id)
            self._bodies[run_id] = zlib.compress(body, 1)
        try:
            return decode_transcript(zlib.decompress(self._bodies[run_id]))
        except MalformedTranscript as error:
            raise BoardFault(f"run {run_id} is unreadable: {error}") from None

    def is_played_by(self, model_id: str) -> bool:
        """Say whether this is the entry's model, by the id that it is listed under or the one that it was played as."""
        return model_key(model_id) in map(model_key, (self.detail.entry.model_id, self._model.model_id))

    def setup_for(self, own: ModelSetup) -> tuple[ModelSetup, Lack | None]:
        """Return the checker's model with the entry's mode, effort and sampling, and what it lacks of that setup.

        Nothing else is taken from the entry. Its prompt and extra body are only hashes, to be matched with our own.
        """
        used = self._model.settings or ModelSettings()
        asked = self._model.asked_settings or used
        spec = spec_as_begun(own.spec, msgspec.structs.replace(self._model, settings=asked))
        if spec.max_tokens < 1:  # which some servers take for no limit at all
            raise BoardFault(f"entry {self.id} claims a token limit of {spec.max_tokens}, which no runner sends")
        folders = [folder for folder in (own.prompt_dir, None) if load_prompt(folder).hash == self._prompt_hash]
        setup = replace(
            own, spec=replace(spec, reasoning_effort=used.reasoning_effort), prompt_dir=next(iter(folders), None)
        )
        if not folders:
            return setup, "prompt"
        return setup, None if body_digest(spec.extra_body) == asked.extra_body else "extra_body"

    def places(self) -> list[Place]:
        """List every move of the counted games that offered a choice."""
        return [(run_id, move) for run_id in self.games for move in choices(self.transcript(run_id))]

    def rebuild(self, places: Sequence[Place]) -> Iterator[Question | LeftOutPosition]:
        """Rebuild these positions, game by game."""
        for run_id in sorted({run_id for run_id, _ in places}):
            game = self.transcript(run_id)
            refusals = [refused_in(move.diagnostic) for move in game.moves]
            for index, turn, cause in positions_at(game, [move for run, move in places if run == run_id]):
                if cause:
                    yield LeftOutPosition(run_id=run_id, move=index, cause=cause)
                else:
                    refused = frozenset[str]().union(*refusals[: index + 1])
                    yield Question((run_id, index), turn, game.moves[index], refused)

    def publish(self, check: SpotCheck) -> PublishReply:
        """Send a check to the entry's board."""
        return self._decoded(self._content(self._post(msgspec.json.encode(check)), "the check"), PublishReply)

    def why_not_publish(self) -> str | None:
        """Say why the board would take no check from this user, if so. It judges the key before it reads a body."""
        response = self._post(b"")
        return explanation(response) if response.status_code in _NOT_TRUSTED else None

    def _post(self, body: bytes) -> httpx.Response:
        """Post to the entry's checks, under the key that this user has for its board alone."""
        try:
            key = key_for(self._board.url)
        except NoKey as error:
            raise BoardFault(f"publishing needs a key: {error}") from None
        with closing(_client(self._board, key)) as client:
            return _call(client, "POST", f"/entries/{quote(self.id, safe='')}/spot-checks", body)

    def _get(self, route: str, asked: str, **query: str) -> bytes:
        return self._content(_call(self._reader, "GET", route, b"", **query), asked)

    def _content(self, response: httpx.Response, asked: str) -> bytes:
        if not response.is_success:
            raise BoardFault(f"{self.address} refused {asked}: {explanation(response)}")
        return response.content

    def _decoded(self, reply: bytes, kind: type[Reply]) -> Reply:
        try:
            return msgspec.json.decode(reply, type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise BoardFault(f"{self.address} did not answer as a board of Anteproof 0.7.0 or later") from None


def _client(board: SubmitSettings, key: str | None = None) -> BoardClient:
    try:
        return BoardClient(board, key=key, named_by="ENTRY or SUBMIT_URL")
    except NotDelivered as error:
        raise BoardFault(str(error)) from None


def _call(client: BoardClient, method: str, route: str, body: bytes, **query: str) -> httpx.Response:
    try:
        return client.call(method, route, body, **query)
    except NotDelivered as error:
        raise BoardFault(str(error)) from None
