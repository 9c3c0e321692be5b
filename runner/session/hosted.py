"""The seat at a game that a board deals. The board referees it and writes its transcript.

Every request is safe to repeat, and the journal guards each move that was paid for.
"""

import hashlib
import secrets
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from urllib.parse import quote

import httpx
import msgspec

from runner.board.client import TEMPORARY, BoardClient, NotDelivered, explanation, status_line
from runner.board.keys import NoKey, key_for
from runner.faults import BoardFault, Fault, GameFault, ModelFault, RunnerFault
from runner.network import board_address, is_loopback
from runner.privacy import Scrubber
from runner.session.folder import GameKey, RunsFolder
from runner.session.journal import read_journal
from runner.session.seat import GameResult, Seat, SessionConfig, failure, now_ms
from runner.session.session import Session
from runner.settings import PlaySettings, SubmitSettings
from shared_scoring.protocol.hosted import EXPIRY_DAYS, DealBody, DealConfig, HostedPosition, MoveBody
from shared_scoring.referee.journal import Began, Decided, JournalEntry, Moved
from shared_scoring.referee.record import Ending, GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript
from shared_scoring.transcript.schema import GameKind, ModelSettings, Move, State, Transcript, as_played
from shared_scoring.transcript.truncation import within_request_limit
from shared_scoring.verdict import Track

RESIGNED = Ending("stuck")
OPEN_GAME = (
    "Until it ends, an open game holds back the later games of its entry. "
    f"After {EXPIRY_DAYS} days without a move it expires, and counts as it stands; `runner resign` ends it now."
)

_FIRST_RETRIES = 2  # a board that has never answered is more likely absent than restarting
_RETRIES = 7  # about a minute
_LONGEST_HANDLE = 40
_UNSEEN = Decision(tool="unseen")  # stands in the journal for a move that only the board holds
_NO_ACTION = ("no_tool_call", "parse_error")


class UnknownGame(GameFault):
    """The board knows no such game, though it may again."""


class VoidGame(GameFault):
    """The board has dropped the game for good."""


class HostedBoard:
    """The board at SUBMIT_URL, as the dealer of hosted games. Nothing is sent until a game is asked for."""

    def __init__(
        self, settings: SubmitSettings, on_wait: Callable[[str, float], None] = lambda cause, seconds: None
    ) -> None:
        self._settings, self._on_wait, self.address = settings, on_wait, board_address(settings.url)
        self.may_be_temporary = not settings.keyed  # true where this command started the board, and says so
        if not settings.may_send_to(settings.url):
            raise BoardFault(
                f"hosted games are public, and {self.address} is on another machine, but submission is turned off by "
                f"{settings.turned_off_by}. Turn it on, or use the practice table."
            )
        try:
            self._key = key_for(settings.url) if settings.keyed else secrets.token_urlsafe(32)
        except NoKey as error:
            raise BoardFault(f"hosted games need a key: {error}") from None

    @property
    def series(self) -> str:
        """What stands for the seed in a `GameKey`. Each board has its own key, and only that key can resume a game."""
        return f"hosted-{hashlib.sha256(f'series {self._key}'.encode()).hexdigest()[:8]}"

    @property
    def notice(self) -> str:
        """What a user is told before the first game."""
        return (
            f"Every game that {self.address} deals is public, the player's reasoning included, "
            "and counts, even if it is resigned or left."
        )

    @contextmanager
    def seat(self, job: int = 0) -> Iterator[Seat]:
        """Lend a seat for one game, on a connection of its own."""
        try:
            client = BoardClient(self._settings, retries=_FIRST_RETRIES, on_wait=self._on_wait, key=self._key)
        except NotDelivered as error:
            raise BoardFault(str(error)) from None
        with closing(client):
            yield HostedSeat(self, client)

    def open_games(self, folder: RunsFolder) -> Iterator[tuple[GameKey, GameRecord]]:
        """Find the games that this board has dealt to any player of the folder, and that are not known to be over."""
        for name, repeat in folder.unfinished():
            with suppress(RunnerFault):  # a damaged journal is reported by its own bench
                record = read_journal(folder.journal(name))
                if record and (config := record.began.config).game == "hosted" and config.seed == self.series:
                    track = Track(config.game, config.deck, config.stake, record.target_ante)
                    yield GameKey(record.model.model_id, track, config.seed, repeat, kept_as=name), record

    def resign(self, key: GameKey, folder: RunsFolder, record: GameRecord, scrubber: Scrubber) -> GameResult:
        """Resign one of `open_games`. A fault of the game is returned, not raised."""
        began = record.began
        config = SessionConfig(
            key=key,
            folder=folder,
            settings=PlaySettings(),
            model=began.model,
            build=began.build,
            submitter=began.submitter,
            scrubber=scrubber,
            warn=lambda warning: None,
        )
        with self.seat() as seat:
            try:
                with folder.claim(key.name) as claimed:
                    if not (claimed and folder.journal(key.name).exists()):
                        raise RunnerFault("another runner has taken it up")
                    return Session(seat, config).end(RESIGNED)
            except Fault as fault:
                return GameResult(key, failure(fault, scrubber.text))


class HostedSeat:
    """A `Seat` at a board. Moves go to it as they were decided, legal or not."""

    kind: GameKind = "hosted"

    def __init__(self, board: HostedBoard, client: BoardClient) -> None:
        self._board, self._client, self._address = board, client, board.address
        self._transcript: Transcript | None = None

    @property
    def state(self) -> State:
        return self._position.state

    def start(self, config: SessionConfig, record: GameRecord | None) -> Began:
        assert config.folder
        submitter = config.submitter and config.scrubber.text(config.submitter)[:_LONGEST_HANDLE]
        self._config, self._folder = replace(config, submitter=submitter), config.folder
        try:
            self._position = self._fetch(record.began.game_id) if record else self._deal()
        except (UnknownGame, VoidGame) as fault:
            raise type(fault)(self._give_up(fault)) from None
        return record.began if record else self._config.first_entry(self.state, self._position.game_id)

    def catch_up(self, record: GameRecord) -> Iterator[JournalEntry]:
        """Send the moves that a board lost with a restored backup, and journal those whose reply was lost."""
        for move in record.moves[self._position.move :]:
            if not self._position.outcome:
                self.attempt(_decision_of(move), record.model.settings)
        position = self._position
        while len(record.moves) < position.move:
            if not record.pending_decision:
                yield Decided(ts=now_ms(), elapsed_ms=0, decision=_UNSEEN)
            illegal = position.illegal if len(record.moves) + 1 == position.move else None
            yield Moved(elapsed_ms=0, illegal=illegal, state=position.state)

    def attempt(self, decision: Decision, settings: ModelSettings | None) -> str | None:
        game_id = self._position.game_id
        settings = msgspec.convert(self._config.scrubber.value(settings), ModelSettings | None)
        body = within_request_limit(MoveBody.of(self._position.move, decision, settings))
        response = self._call("POST", f"{_route(game_id)}/moves", body)
        if response.status_code != httpx.codes.CONFLICT:
            self._position = self._read_position(response, "the move")
            return self._position.illegal
        self._position = self._fetch(game_id)  # the game is not waiting for a move with that index
        if not self._position.outcome:
            raise BoardFault("another runner with your key has moved in this game")
        return str(ModelFault("GAME_OVER", "the board had already ended the game"))

    def ending(self, by_the_record: Ending | None) -> Ending | None:
        """Prefer the board's ending to that of one of the user's own limits, which `end` makes a resignation."""
        outcome = self._position.outcome
        if outcome and not (by_the_record and by_the_record.outcome == outcome):
            return Ending(outcome)
        return by_the_record

    def transcript(self, record: GameRecord, ending: Ending) -> Transcript:
        """Return the board's transcript, which holds the seed and so exists only once the game has ended."""
        if not self._transcript:
            raise RunnerFault("a hosted game has no transcript until it has ended")
        return self._transcript

    def end(self, record: GameRecord, ending: Ending) -> GameResult:
        """Resign a finished game if the board still has it open. Any other stays open, with its journal."""
        if ending.finished:
            try:
                return self._finish(ending)
            except Fault as fault:
                ending = failure(fault, self._config.scrubber.text)
        if isinstance(ending.fault, UnknownGame | VoidGame):
            return GameResult(self._config.key, ending._replace(reason=self._give_up(ending.fault)))
        return GameResult(self._config.key, ending, url=self._position.url)

    def _deal(self) -> HostedPosition:
        """Ask for a game. The deal's id is on the disk before it is sent, so a lost reply leaves no game behind."""
        config, track = self._config, self._config.key.track
        body = DealBody(
            client_game_id=self._folder.keep_deal(config.key.name, secrets.token_hex(16)),
            eval_version=config.build.eval_version,
            code_hash=config.build.code_hash,
            model=config.model,
            submitter=config.submitter,
            config=DealConfig(deck=track.deck, stake=track.stake, target_ante=track.target_ante),
        )
        if not self._board.may_be_temporary and is_loopback(self._client.url):
            self._call("GET", "/games", model="none", limit="1")  # a cheap success, for its headers
            if self._client.is_temporary:
                raise BoardFault(
                    f"no game was dealt: {self._address} is {TEMPORARY}. "
                    "Close it and start `server serve`, or set SUBMIT_URL to the board that you mean."
                )
        response = self._call("POST", "/hosted", body)
        if response.status_code in (httpx.codes.NOT_FOUND, httpx.codes.METHOD_NOT_ALLOWED):
            raise BoardFault(
                f"{self._address} deals no games: that needs a board of Anteproof 0.6.0 or later. Check SUBMIT_URL."
            )
        if response.status_code == httpx.codes.CONFLICT:
            raise BoardFault(f"{self._address} refused to deal: {explanation(response)}. `runner resign` lists them.")
        return self._read_position(response, "to deal a game")

    def _finish(self, ending: Ending) -> GameResult:
        """Resign the game if it is still open, and save the board's transcript of it."""
        if not self._position.outcome:
            response = self._call("POST", f"{_route(self._position.game_id)}/resign")
            self._position = self._read_position(response, "the resignation")
        key, position = self._config.key, self._position
        response = self._call("GET", "/transcript", game=position.run_id or position.game_id)
        if response.status_code == httpx.codes.NOT_FOUND and _is_from_the_board(response):
            raise VoidGame(f"it has ended, but {self._address} has hidden or removed its run")
        body = self._content(response, "to give the transcript")
        try:
            self._transcript = transcript = decode_transcript(body)
        except MalformedTranscript as error:
            raise BoardFault(f"the board's transcript of the game cannot be read: {error}") from None
        reason = {
            "resigned": f"resigned{f' because {ending.reason}' if ending.reason else ''}; it counts as it stands",
            "expired": f"expired after {EXPIRY_DAYS} days without a move; it counts as it stands",
            None: ending.reason or transcript.run_record.error,
        }[transcript.abandoned]
        path = self._folder.save(key.name, body, finished=True)
        self._folder.drop_deal(key.name)
        self._config.warn_if_truncated(transcript)
        ending = Ending(position.outcome or ending.outcome, reason, abandoned=transcript.abandoned)
        return GameResult(key, ending, transcript, body, path, position.url)

    def _give_up(self, fault: Fault) -> str:
        """Set the game's files aside. One that is only unknown keeps its deal, which finds it if the board does."""
        if isinstance(fault, VoidGame):
            self._folder.drop_deal(self._config.key.name)
        return self._config.set_aside(str(fault))

    def _fetch(self, game_id: str) -> HostedPosition:
        return self._read_position(self._call("GET", _route(game_id)), "to show the game")

    def _call(self, method: str, route: str, body: msgspec.Struct | None = None, **query: str) -> httpx.Response:
        try:
            response = self._client.call(method, route, msgspec.json.encode(body) if body else b"", **query)
        except NotDelivered as error:
            raise BoardFault(str(error)) from None
        self._client.retries = _RETRIES
        return response

    def _read_position(self, response: httpx.Response, asked: str) -> HostedPosition:
        try:
            position = msgspec.json.decode(self._content(response, asked), type=HostedPosition)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise BoardFault(f"{self._address} did not answer with a game's position; check SUBMIT_URL") from None
        return msgspec.structs.replace(position, state=as_played(position.state))

    def _content(self, response: httpx.Response, asked: str) -> bytes:
        if response.is_success:
            return response.content
        faults = {404: UnknownGame, 410: VoidGame} if _is_from_the_board(response) else {}
        fault = faults.get(response.status_code, BoardFault)
        raise fault(f"{self._address} refused {asked}: {explanation(response)}")


def _is_from_the_board(response: httpx.Response) -> bool:
    """Tell the board's own error from a proxy's, which may be a 404 while the board behind it restarts."""
    return explanation(response) != status_line(response)


def _route(game_id: str) -> str:
    return f"/hosted/{quote(game_id, safe='')}"


def _decision_of(move: Move) -> Decision:
    problem = ModelFault.parse(move.illegal).explanation if move.illegal and move.tool in _NO_ACTION else None
    kept = {name: getattr(move, name) for name in Decision.__struct_fields__ if name != "problem"}
    return Decision(**kept, problem=problem)
