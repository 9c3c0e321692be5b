"""A recorded game that a board deals. The board referees it and writes its transcript; the journal guards each move."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import suppress

from runner.faults import BoardFault, Fault, RunnerFault
from runner.games.link import GameLink
from runner.privacy import Scrubber
from runner.session.folder import GameKey, RunsFolder
from runner.session.hosted_seat import DealerClient, HostedSeat, UnknownGame, VoidGame
from runner.session.journal import read_journal
from runner.session.recorded_game import GameResult, RecordedGame, failure
from runner.session.session import now_ms
from runner.settings import PlaySettings
from shared_scoring.protocol.hosted import EXPIRY_DAYS, DealBody, DealConfig
from shared_scoring.referee.journal import Build, Moved
from shared_scoring.referee.record import Ending, GameRecord
from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript
from shared_scoring.transcript.schema import Model, Move, Transcript
from shared_scoring.verdict import Track

RESIGNED = Ending("stuck")

_LONGEST_HANDLE = 40
_UNSEEN = Decision(tool="unseen")  # stands in the journal for a move that only the board holds


def open_recorded_game(
    link: GameLink | DealerClient,
    slot: GameKey,
    folder: RunsFolder | None,
    settings: PlaySettings,
    *,
    model: Model,
    build: Build,
    submitter: str | None,
    scrubber: Scrubber,
    warn: Callable[[str], None],
    durable: bool = True,
) -> RecordedGame:
    """The slot's game, at whichever kind of seat the link gives. `model` is already scrubbed."""
    kind: type[RecordedGame]
    seat: GameLink | HostedSeat
    if isinstance(link, DealerClient):
        assert folder
        submitter = submitter and scrubber.text(submitter)[:_LONGEST_HANDLE]
        kind, seat = HostedGame, _take_seat(link, slot, folder, model, build, submitter, scrubber)
    else:
        kind, seat = RecordedGame, link
    return kind(
        seat,
        slot,
        folder,
        settings,
        model=model,
        build=build,
        submitter=submitter,
        scrubber=scrubber,
        warn=warn,
        durable=durable,
    )


def open_slots(folder: RunsFolder, series: str) -> Iterator[tuple[GameKey, GameRecord]]:
    """The games that one board has dealt to any player of this folder, and that are not known to have ended."""
    for name, repeat in folder.unfinished():
        with suppress(RunnerFault):  # a damaged journal is reported by its own bench
            record = read_journal(folder.journal(name))
            if record and (config := record.began.config).game == "hosted" and config.seed == series:
                track = Track(config.game, config.deck, config.stake, record.target_ante)
                yield GameKey(record.model.model_id, track, series, repeat, kept_as=name), record


def resign(
    dealer: DealerClient, slot: GameKey, folder: RunsFolder, record: GameRecord, scrubber: Scrubber
) -> GameResult:
    """One of `open_slots`. A fault is returned, not raised."""
    began = record.began
    try:
        with folder.claim(slot.name) as claimed:
            if not (claimed and folder.journal(slot.name).exists()):
                raise RunnerFault("another runner has taken it up")
            return open_recorded_game(
                dealer,
                slot,
                folder,
                PlaySettings(),
                model=began.model,
                build=began.build,
                submitter=began.submitter,
                scrubber=scrubber,
                warn=lambda warning: None,
            ).end(RESIGNED)
    except Fault as fault:
        return GameResult(slot, failure(fault, scrubber.text))


def _take_seat(
    dealer: DealerClient,
    slot: GameKey,
    folder: RunsFolder,
    model: Model,
    build: Build,
    submitter: str | None,
    scrubber: Scrubber,
) -> HostedSeat:
    """The deal's id is on the disk before it is sent, so a lost reply leaves no game behind."""
    try:
        if record := read_journal(folder.journal(slot.name)):
            return HostedSeat(dealer, dealer.position(record.began.game_id), scrubber)
        body = DealBody(
            client_game_id=folder.keep_deal(slot.name, secrets.token_hex(16)),
            eval_version=build.eval_version,
            code_hash=build.code_hash,
            model=model,
            submitter=submitter,
            config=DealConfig(deck=slot.track.deck, stake=slot.track.stake, target_ante=slot.track.target_ante),
        )
        return HostedSeat(dealer, dealer.deal(body), scrubber)
    except (UnknownGame, VoidGame) as fault:
        raise type(fault)(_give_up(folder, slot, fault)) from None


def _give_up(folder: RunsFolder, slot: GameKey, fault: Fault) -> str:
    """A game that is only unknown keeps its deal, which finds it again if the board does."""
    if isinstance(fault, VoidGame):
        folder.drop_deal(slot.name)
    return f"{fault}. Its files are in {folder.set_aside(slot.name, now_ms())}, and its slot is free again"


class HostedGame(RecordedGame):
    """It has no transcript until it has ended, since that needs the seed."""

    _seat: HostedSeat
    _folder: RunsFolder
    _transcript: Transcript | None = None

    def resume(self) -> None:
        """Bring the journal level with the board. A move whose reply was lost is taken as made."""
        self._seat.send_again(self.record)
        position = self._seat.position
        while len(self.record.moves) < position.move:
            if not self.record.pending_decision:
                self.decide(_UNSEEN)
            illegal = position.illegal if len(self.record.moves) + 1 == position.move else None
            self._add(Moved(elapsed_ms=0, illegal=illegal, state=position.state))
        self.record.state = position.state

    def move(self) -> Move:
        self._seat.settings = self.record.model.settings
        return super().move()

    def due_ending(self) -> Ending | None:
        """The board's ending, or else that of one of the user's own limits, which `end` makes a resignation."""
        outcome, by_the_rules = self._seat.position.outcome, super().due_ending()
        if outcome and not (by_the_rules and by_the_rules.outcome == outcome):
            return Ending(outcome)
        return by_the_rules

    def transcript(self, ending: Ending) -> Transcript:
        if not self._transcript:
            raise RunnerFault("a hosted game has no transcript until it has ended")
        return self._transcript

    def end(self, ending: Ending) -> GameResult:
        """A finished game is resigned if the board still has it open. Any other stays open, with its journal."""
        self.close()
        if ending.finished:
            try:
                return self._finish(ending)
            except Fault as fault:
                ending = failure(fault, self._seat.scrubber.text)
        if isinstance(ending.fault, UnknownGame | VoidGame):
            return GameResult(self._slot, ending._replace(reason=_give_up(self._folder, self._slot, ending.fault)))
        return GameResult(self._slot, ending, url=self._seat.position.url)

    def _finish(self, ending: Ending) -> GameResult:
        body, name = self._seat.leave(), self._slot.name
        try:
            self._transcript = transcript = decode_transcript(body)
        except MalformedTranscript as error:
            raise BoardFault(f"the board's transcript of the game cannot be read: {error}") from None
        reason = {
            "resigned": f"resigned{f' because {ending.reason}' if ending.reason else ''}; it counts as it stands",
            "expired": f"expired after {EXPIRY_DAYS} days without a move; it counts as it stands",
            None: ending.reason or transcript.run_record.error,
        }[transcript.abandoned]
        path, position = self._folder.save(name, body, finished=True), self._seat.position
        self._folder.drop_deal(name)
        self._tell_if_shortened(transcript)
        ending = Ending(position.outcome or ending.outcome, reason, abandoned=transcript.abandoned)
        return GameResult(self._slot, ending, transcript, body, path, position.url)
