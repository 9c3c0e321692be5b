"""The seat at a game that a board deals. The board referees it and writes its transcript.

Every request is safe to repeat, and the journal guards each move that was paid for.
"""

import hashlib
import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import msgspec

from runner.board.client import TEMPORARY, BoardClient, NotDelivered
from runner.board.hosted import HostedConnection, UnknownGame, VoidGame
from runner.board.keys import NoKey, key_for
from runner.faults import BoardFault, Fault, GameFault, ModelFault, RunnerFault
from runner.network import board_address, is_loopback
from runner.privacy import Scrubber
from runner.session.folder import GameKey, RunsFolder
from runner.session.journal import read_journal
from runner.session.seat import GameResult, Seat, SessionConfig, failure
from runner.session.session import Session
from runner.session.transcript_files import UnreadableFile, read_transcript
from runner.settings import PlaySettings, SubmitSettings
from shared_scoring.actions import offered, respelled
from shared_scoring.phases import PACK
from shared_scoring.protocol.hosted import EXPIRY_DAYS, DealBody, DealConfig, HostedPosition, MoveBody, OpenGame
from shared_scoring.referee.journal import Began, JournalEntry
from shared_scoring.referee.record import Ending, GameRecord
from shared_scoring.referee.refused import NO_ACTION
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript
from shared_scoring.transcript.schema import GameKind, ModelSettings, Move, State, Transcript, as_played
from shared_scoring.transcript.truncation import is_same_move, move_digest, within_request_limit
from shared_scoring.verdict import Track

RESIGNED = Ending("stuck")
OPEN_GAME = (
    "Until it ends, an open game holds back the later games of its entry. "
    f"After {EXPIRY_DAYS} days without a move it expires, and counts as it stands; `runner resign` ends it now."
)

_FIRST_RETRIES = 2  # a board that has never answered is more likely absent than restarting
_LONGEST_HANDLE = 40


class TakenOver(GameFault):
    """Another runner with the same key is playing the game."""


class HostedBoard:
    """The board at SUBMIT_URL, as the dealer of hosted games. Nothing is sent until a game is asked for."""

    def __init__(
        self, settings: SubmitSettings, on_wait: Callable[[str, float], None] = lambda cause, seconds: None
    ) -> None:
        self._settings, self._on_wait, self.address = settings, on_wait, board_address(settings.url)
        self._in_play: set[str] = set()  # the ids of the games at its seats
        self._retries = _FIRST_RETRIES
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
    def connection(self, *, patient: bool = True) -> Iterator[HostedConnection]:
        """Lend a connection under the key. One that is not `patient` tries nothing twice."""
        retries = self._retries if patient else 0
        try:
            client = BoardClient(self._settings, retries=retries, on_wait=self._on_wait, key=self._key)
        except NotDelivered as error:
            raise BoardFault(str(error)) from None
        with closing(client):
            yield HostedConnection(client, self.address)
        self._retries = max(self._retries, client.retries)

    @contextmanager
    def seat(self, job: int = 0) -> Iterator[Seat]:
        """Lend a seat for one game, on a connection of its own."""
        with self.connection() as connection:
            seat = HostedSeat(self, connection, self._in_play)
            try:
                yield seat
            finally:
                if seat.game_id:
                    self._show_paused(seat.game_id)

    def leave(self) -> None:
        """Show the games that are still at a seat as paused. After Ctrl-C, their threads may never do it."""
        with ThreadPoolExecutor() as pool:
            list(pool.map(self._show_paused, list(self._in_play)))

    def _show_paused(self, game_id: str) -> None:
        if game_id in self._in_play:
            with suppress(Fault), self.connection(patient=False) as connection:  # Live is only a view
                connection.pause(game_id)
            self._in_play.discard(game_id)

    def open_games(self) -> list[OpenGame]:
        """Ask the board for the key's open games, in the order dealt."""
        with self.connection() as connection:
            return connection.overview().games

    def journalled(self, folder: RunsFolder) -> Iterator[tuple[GameKey, GameRecord]]:
        """Find this board's games that have a journal in the folder, whoever their player."""
        for name, repeat in folder.unfinished():
            with suppress(RunnerFault):  # a damaged journal is reported by its own bench
                record = read_journal(folder.journal(name))
                if record and (config := record.began.config).game == "hosted" and config.seed == self.series:
                    track = Track(config.game, config.deck, config.stake, record.target_ante)
                    yield GameKey(record.model.model_id, track, config.seed, repeat, kept_as=name), record

    def resign(self, key: GameKey, folder: RunsFolder, scrubber: Scrubber) -> GameResult:
        """Resign a journalled game, after any moves that the board has lost. A fault is returned, not raised."""
        if not (record := read_journal(folder.journal(key.name))):
            return GameResult(key, failure(RunnerFault("another runner has taken it up"), scrubber.text))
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
                    with closing(Session(seat, config)) as session:
                        session.resume()
                        return session.end(RESIGNED)
            except Fault as fault:
                return GameResult(key, failure(fault, scrubber.text))


class HostedSeat:
    """A `Seat` at a board. Moves go to it as they were decided, legal or not."""

    kind: GameKind = "hosted"

    def __init__(self, board: HostedBoard, connection: HostedConnection, in_play: set[str]) -> None:
        """`in_play` holds the game's id for as long as Live should be told if it is left."""
        self._board, self._connection, self._in_play = board, connection, in_play
        self.game_id: str | None = None
        self._was_abandoned = False  # before a restore reopened it
        self._transcript: Transcript | None = None

    @property
    def state(self) -> State:
        return self._position.state

    def start(self, config: SessionConfig, record: GameRecord | None) -> Began:
        assert config.folder
        submitter = config.submitter and config.scrubber.text(config.submitter)[:_LONGEST_HANDLE]
        self._config, self._folder = replace(config, submitter=submitter), config.folder
        try:
            self._position = self._connection.position(record.began.game_id) if record else self._deal()
        except (UnknownGame, VoidGame) as fault:
            raise type(fault)(self._give_up(fault)) from None
        self.game_id = self._position.game_id
        self._in_play.add(self.game_id)
        return record.began if record else self._config.first_entry(self.state, self._position.game_id)

    def catch_up(self, record: GameRecord) -> Iterator[JournalEntry]:
        """Send the moves that a board lost with a restored backup, and journal those that only the board holds."""
        saved = self._saved_transcript()
        self._was_abandoned = bool(saved and saved.abandoned)
        for move in (saved.moves if saved else record.moves)[self._position.move :]:
            if not self._position.outcome:
                self.attempt(_decision_of(move), record.model.settings)
        while len(record.moves) < self._position.move and not self._position.outcome:
            page = self._connection.moves(self._position.game_id, len(record.moves))
            if page and not page.moves:
                raise BoardFault(f"{self._board.address} did not give the moves that it holds")
            for made in page.moves if page else ():
                (decided, moved), ours = made.journal_entries, record.pending_decision
                digest = move_digest(made.tool, made.args)
                if not (ours and is_same_move(MoveBody.of(made.move, ours.decision), digest)):
                    yield decided
                yield msgspec.structs.replace(moved, state=moved.state and as_played(moved.state))
            if not page or len(record.moves) > self._position.move:  # another runner is playing it too
                self._position = self._connection.position(self._position.game_id)

    def attempt(self, decision: Decision, settings: ModelSettings | None) -> str | None:
        game_id = self._position.game_id
        settings = msgspec.convert(self._config.scrubber.value(settings), ModelSettings | None)
        body = within_request_limit(MoveBody.of(self._position.move, decision, settings))
        if position := self._connection.move(game_id, body):
            self._position = position
            return position.illegal
        self._position = self._connection.position(game_id)
        if not self._position.outcome:
            raise TakenOver("another runner with your key has moved in this game, so it is left to that one")
        return str(ModelFault("GAME_OVER", "the board had already ended the game"))

    def ending(self, by_the_record: Ending | None) -> Ending | None:
        """Prefer the board's ending to that of one of the user's own limits, which `end` makes a resignation."""
        outcome = self._position.outcome
        if outcome and not (by_the_record and by_the_record.outcome == outcome):
            return Ending(outcome)
        return by_the_record or (RESIGNED if self._was_abandoned else None)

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
        if isinstance(ending.fault, TakenOver | UnknownGame | VoidGame):
            self._in_play.discard(self._position.game_id)
        if isinstance(ending.fault, TakenOver):
            return GameResult(self._config.key, ending)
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
        if not self._board.may_be_temporary and is_loopback(self._connection.client.url):
            self._connection.call("GET", "/games", model="none", limit="1")  # a cheap success, for its headers
            if self._connection.client.is_temporary:
                raise BoardFault(
                    f"no game was dealt: {self._board.address} is {TEMPORARY}. "
                    "Close it and start `server serve`, or set SUBMIT_URL to the board that you mean."
                )
        return self._connection.deal(body)

    def _saved_transcript(self) -> Transcript | None:
        """Return the game's transcript if it has ended once already, and a restore has reopened it."""
        with suppress(UnreadableFile):
            saved = read_transcript(self._folder.transcript(self._config.key.name)).transcript
            return saved if saved.run_record.game_id == self._position.game_id else None
        return None

    def _finish(self, ending: Ending) -> GameResult:
        """Resign the game if it is still open, and save the board's transcript of it."""
        if not self._position.outcome:
            self._position = self._connection.resign(self._position.game_id)
        key, position = self._config.key, self._position
        self._in_play.discard(position.game_id)
        body = self._connection.transcript(position.run_id or position.game_id)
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


def _decision_of(move: Move) -> Decision:
    """Return a recorded move as it is sent again. A refusal that the board would not repeat goes with it."""
    stays_refused = move.tool in NO_ACTION or _is_allowed_since(move)
    problem = ModelFault.parse(move.illegal).explanation if move.illegal and stays_refused else None
    kept = {name: getattr(move, name) for name in Decision.__struct_fields__ if name != "problem"}
    return Decision(**kept, problem=problem)


def _is_allowed_since(move: Move) -> bool:
    """Tell whether a move is one that release 0.6.0 refused: in a pack that did not offer it, or under an alias."""
    newly_offered = (
        move.state.state == PACK and move.tool in offered(PACK) and move.tool not in move.state.legal_actions
    )
    return newly_offered or respelled(move.tool, move.args) != move.args
