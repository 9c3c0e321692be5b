"""A bench: all that is the same for every game of a command, and how it plays one of them."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

import httpx
import msgspec

from runner.bench.budget import Budget
from runner.bench.matrix import own_slot
from runner.bench.player_config import PlayerConfig
from runner.board.hosted import HostedGames
from runner.board.viewer import Viewer
from runner.faults import Fault, GameFault, ProviderFault
from runner.games.link import GameLink
from runner.players.player import Player
from runner.session.folder import GameKey, RunsFolder
from runner.session.hosted_game import open_recorded_game
from runner.session.hosted_seat import DealerClient
from runner.session.journal import read_journal
from runner.session.loop import play_out
from runner.session.recorded_game import GameResult, RecordedGame, failure
from runner.session.session import Diverged, now_ms
from runner.settings import PlaySettings, SubmitSettings
from shared_scoring.protocol.live_events import LiveEvent, decision_event, pause_event, result_event, state_event
from shared_scoring.referee.journal import Build
from shared_scoring.referee.record import Ending, GameRecord
from shared_scoring.transcript.schema import Model, Move
from shared_scoring.verdict import Track


@dataclass(frozen=True, kw_only=True)
class Bench:
    entrant: PlayerConfig
    folder: RunsFolder
    track: Track
    settings: PlaySettings = field(default_factory=PlaySettings)
    submit: SubmitSettings = field(default_factory=lambda: SubmitSettings(httpx.URL(), turned_off_by="this command"))
    viewer: Viewer | None = None
    hosted: HostedGames | None = None  # the board that deals the games, if one does
    submits_all: bool = False  # practice games and baselines go to the board too
    pace: Callable[[], None] = lambda: None  # waits after a baseline's move, for whoever is watching
    has_rivals: bool = False  # other players share the command
    budget: Budget = field(default_factory=lambda: Budget(None))
    send_event: Callable[[LiveEvent], object] = lambda event: None
    on_begin: Callable[[GameKey, GameRecord], None] = lambda slot, record: None
    on_move: Callable[[GameKey, GameRecord, Move], None] = lambda slot, record, move: None
    on_warning: Callable[[GameKey, str], None] = lambda slot, warning: None

    def slot(self, seed: str, repeat: int = 0) -> GameKey:
        return own_slot(self.entrant, self.folder, self.track, seed, repeat)

    def label(self, slot: GameKey) -> str:
        return f"{self.entrant.name}, {slot.label}" if self.has_rivals else slot.label

    def play(
        self, slot: GameKey, link: GameLink | DealerClient, interrupted: Callable[[], bool] = lambda: False
    ) -> GameResult:
        """The caller has claimed the slot. A fault is returned, not raised, once there is a game to keep."""
        if link.kind != slot.track.game:
            raise GameFault(f"this job's game is {link.kind}, but the first job's is {slot.track.game}")
        entrant, scrubber = self.entrant, self.entrant.scrubber
        player, build = self._player_for(slot)
        with closing(player):
            game = open_recorded_game(
                link,
                slot,
                self.folder,
                self.settings,
                model=msgspec.convert(scrubber.value(msgspec.to_builtins(player.model)), Model),
                build=build,
                submitter=self.submit.submitter,
                scrubber=scrubber,
                warn=lambda warning: self.on_warning(slot, scrubber.text(warning)),
                durable=not entrant.is_baseline,
            )
            try:
                ending = self._play_out(slot, game, player, interrupted)
            except Fault as fault:
                if isinstance(fault, ProviderFault):
                    self.budget.add(fault.cost_usd or 0)
                ending = failure(fault, scrubber.text)
            finally:
                game.close()
        if ending.finished or isinstance(ending.fault, Diverged):
            self.send_event(result_event(game.record, ending.outcome, now_ms()))
        else:
            self.send_event(pause_event(game.record, now_ms()))
        return game.end(ending)

    def _player_for(self, slot: GameKey) -> tuple[Player, Build]:
        entrant = self.entrant
        if entrant.setup and (record := read_journal(self.folder.journal(slot.name))):
            return entrant.setup.resume(
                record, lambda warning: self.on_warning(slot, entrant.scrubber.text(warning)), is_own=not slot.kept_as
            )
        if entrant.setup and slot.track.game == "hosted":
            entrant.setup.check_effort(self.budget.add)
        return entrant.make_player(), entrant.build

    def _play_out(self, slot: GameKey, game: RecordedGame, player: Player, interrupted: Callable[[], bool]) -> Ending:
        record = game.record

        def on_move(move: Move) -> None:
            self.send_event(decision_event(record, now_ms()))
            self.send_event(state_event(record, now_ms()))
            self.on_move(slot, record, move)
            if self.entrant.is_baseline and slot.track.game != "real":
                self.pace()

        self.on_begin(slot, record)
        game.resume()
        self.send_event(state_event(record, now_ms()))
        return play_out(
            game,
            player,
            self.entrant.scrubber,
            reason_to_pause=lambda: "interrupted" if interrupted() else self.budget.reason_to_stop(),
            on_decision=lambda decision: self.budget.add(decision.cost_usd),
            on_move=on_move,
        )
