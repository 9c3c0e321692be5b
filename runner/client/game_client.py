"""`GameClient`: the game, a move at a time, for a user's own code."""

import gzip
import logging
import os
import secrets
import weakref
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Self, get_args

from runner.client.actions import Action, agent_model, decision_of
from runner.client.resources import LEFT, Resources, dump_game, load_game, rules_of
from runner.faults import ModelFault, RunnerFault
from runner.games.spec import GameMode
from runner.players.llm.prompt import tools_for
from runner.privacy import scrubber
from runner.session.folder import GameKey, RunsFolder
from runner.session.hosted import RESIGNED, HostedBoard
from runner.session.seat import Seat, SessionConfig
from runner.session.session import Session
from runner.settings import Setting, SettingsError, game_spec, load_sources, play_settings, submit_settings
from runner.settings.general import as_deck, as_seed, as_stake, as_target_ante
from shared_scoring.actions import ACTIONS, parse_act
from shared_scoring.recall.in_view import available_actions, can_pay
from shared_scoring.referee.journal import Build
from shared_scoring.referee.turn import Turn
from shared_scoring.system.code_hash import code_hash
from shared_scoring.transcript.codec import encode_transcript
from shared_scoring.transcript.schema import LONGEST_NAME, State, Transcript
from shared_scoring.transcript.truncation import respelled_move
from shared_scoring.verdict import Outcome, Track
from shared_scoring.version import VERSION

SEED_LETTERS = "123456789ABCDEFGHIJKLMNPQRSTUVWXYZ"  # those of the game's own seeds

_log = logging.getLogger("runner")


class GameClient:
    """Plays and records games a move at a time, for one thread at a time.

    Every error is a `Fault`, with a `code` and an `explanation`.
    `game`, `port` and `runs_dir` default to the runner's settings. Games are journalled in the runs folder, except
    that `game="practice"` writes nothing unless `runs_dir` is given. `name` is the player's in transcripts.
    With `game="hosted"` the board at SUBMIT_URL deals each game, which is public and counts. Such a game has no
    transcript until it ends. Clients share nothing, so many can run, but on the real game each needs its own `port`.
    """

    def __init__(
        self,
        game: GameMode | None = None,
        *,
        port: int | None = None,
        name: str = "python-client",
        runs_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        if game not in (None, *get_args(GameMode)):
            raise RunnerFault(f"`game` must be one of {', '.join(get_args(GameMode))}, not {game!r}")
        try:
            sources = load_sources()
            spec, self._settings = game_spec(sources), play_settings(sources)
            submit, self._scrubber = submit_settings(sources), scrubber(sources)
        except SettingsError as error:
            raise RunnerFault(str(error)) from None
        if not 0 < len(name := self._scrubber.player_id(name.strip())) <= LONGEST_NAME:
            raise RunnerFault(f"a player's name has 1 to {LONGEST_NAME} characters")
        self._model, self._submitter = agent_model(name), submit.submitter
        spec = replace(spec, mode=game or spec.mode, port=spec.port if port is None else port)
        folder = runs_dir or (None if spec.mode == "practice" else self._settings.runs_dir)
        self._folder = RunsFolder(Path(folder).expanduser().absolute()) if folder else None
        self._mode = spec.mode
        self._hosted = HostedBoard(submit) if spec.mode == "hosted" else None
        if self._hosted and port is not None:
            raise RunnerFault("a port does not apply to hosted games: they are played on the board at SUBMIT_URL")
        self._held = Resources(spec, self._scrubber.text, self._hosted)
        if self._hosted:
            self._held.tell(self._hosted.notice)
        weakref.finalize(self, self._held.close)

    def start_run(
        self,
        seed: str | None = None,
        *,
        deck: str | None = None,
        stake: str | None = None,
        target_ante: int | None = None,
        resume: bool = False,
    ) -> State:
        """Leave any game in play, and begin one: on a random seed, if none is given.

        With `resume`, go on with any unfinished game of this name, seed, deck, stake and target: the latest.

        A hosted game takes no seed. One in play is resigned, unless `resume` is given. One that was paused or left
        open is always resumed, since it would hold back the next.
        """
        chosen, track = self._choose(seed, deck, stake, target_ante)
        if self._hosted:
            if seed not in (None, ""):
                raise ModelFault("BAD_ARGS", "a hosted game takes no `seed`: the board draws a secret one")
            if self._held.game and not self._held.ending and not resume:
                self._held.finish(RESIGNED._replace(reason="another game was started"))
            chosen = self._hosted.series
        elif resume and not (seed and self._folder):
            raise ModelFault("BAD_ARGS", "`resume` needs the game's seed, and a client that keeps its games")

        def configure(seat: Seat, stack: ExitStack) -> SessionConfig:
            key = GameKey(self._model.model_id, Track(seat.kind, *track), chosen, 0)
            if self._folder:
                key = stack.enter_context(self._folder.claim_repeat(key, resume=resume or self.is_hosted))
            return SessionConfig(
                key=key,
                folder=self._folder,
                settings=self._settings,
                model=self._model,
                build=_build(),
                submitter=self._submitter,
                scrubber=self._scrubber,
                warn=partial(_warn, key.seed),
            )

        self._held.begin(configure)
        while self._hosted and self._held.ending and not resume:  # that one had ended in its player's absence
            self._held.begin(configure)
        return self.get_state()

    def get_state(self) -> State:
        """What a player sees, as it stood after the last move."""
        return self._game().record.state

    def get_valid_actions(self) -> list[str]:
        """The tools that have something to act on now. There are none before a game is started, or once it ends."""
        return list(available_actions(self.get_state())) if self._held.game and not self._held.ending else []

    @staticmethod
    def get_tools() -> list[dict[str, Any]]:
        """Every action, with its description and JSON Schema, in the form of OpenAI's function tools."""
        tools = deepcopy(tools_for(ACTIONS))
        for tool, action in zip(tools, ACTIONS.values(), strict=True):
            tool["function"]["description"] = action.full_text
        return tools

    def execute_action(self, action: Action | Mapping[str, Any]) -> State:
        """Make a move. A ModelFault means that nothing changed; during a game it is recorded as an illegal move.

        The action may also carry `reasoning`, `notes`, `tokens_in`, `tokens_out` and `cost_usd` for the transcript.
        """
        game = self._in_play()
        decision = decision_of(action, self._scrubber.text)
        with self._held.playing():
            game.decide(decision)
            move = game.move()
        if move.illegal:
            raise ModelFault.parse(move.illegal)
        return game.record.state

    def is_legal(self, action: Action | Mapping[str, Any]) -> bool:
        """Whether `execute_action` would make this move in a practice game. Nothing is recorded."""
        self._require_practice("asked whether a move is legal")
        game, decision = self._game(), respelled_move(decision_of(action, str))
        if self._held.ending or not game.admits(decision.tool, decision.args):
            return False
        return can_pay(game.record.state, parse_act(decision.tool, decision.args))

    def clone(self) -> Self:
        """Another client with a copy of this practice game, its moves so far included. It keeps no files.

        A clone draws the same cards as its original and so sees the future. Real and hosted games cannot be cloned.
        """
        self._require_practice("cloned")
        self._game()
        return self._copy(None)

    def __deepcopy__(self, memo: object) -> Self:
        """Copy a practice client. The journal of the game in play stays the original's; later games are kept."""
        self._require_practice("cloned")
        return self._copy(self._folder)

    def __getstate__(self) -> dict[str, Any]:
        """Describe what `deepcopy` would give, without the user's keys or addresses."""
        self._require_practice("pickled")
        held = self._held
        return {
            "model": self._model,
            "submitter": self._submitter,
            "folder": self._folder,
            "settings": rules_of(self._settings),
            "game": held.game and dump_game(held.game),
            "ending": held.ending and held.ending._replace(fault=None),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore a pickle. The secrets to hide are those of the process that loads it."""
        GameClient.__init__(self, "practice")
        self._model, self._submitter = state["model"], state["submitter"]
        self._folder, self._settings = state["folder"], state["settings"]
        self._held.game = state["game"] and load_game(state["game"], self._scrubber, self._settings)
        self._held.ending = state["ending"]

    def resign(self) -> None:
        """End a hosted game where it stands. It counts."""
        if not self._hosted:
            raise RunnerFault("only a hosted game can be resigned")
        self._in_play()
        self._held.finish(RESIGNED)

    @property
    def is_hosted(self) -> bool:
        """Whether a board deals this client's games."""
        return self._hosted is not None

    def take_notices(self) -> list[str]:
        """What has been said of hosted games since the last call. The `runner` logger is told the same."""
        notices, self._held.notices = self._held.notices, []
        return notices

    @property
    def turn(self) -> Turn | None:
        """The state with all else that a player knows, its notes included. None before a game is started."""
        return self._held.game.record.turn if self._held.game else None

    @property
    def outcome(self) -> Outcome | None:
        """None while the game is in play."""
        self._game()
        return self._held.ending.outcome if self._held.ending else None

    @property
    def transcript_path(self) -> Path | None:
        """Where the runs folder holds the transcript, once a game that is kept there has ended or been left."""
        self._game()
        return self._held.path

    def transcript(self) -> Transcript:
        """The game so far. One that has not ended has the outcome `cap`; a hosted one has no transcript until then."""
        if not (self._game().record.moves or self._hosted):
            raise RunnerFault("a transcript needs at least one move")
        return self._game().transcript(self._held.ending or LEFT)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the transcript for `runner verify` and `runner submit`: as JSON, gzipped if the name ends in `.gz`."""
        file, body = Path(path), encode_transcript(self.transcript())
        try:
            file.write_bytes(gzip.compress(body, mtime=0) if file.suffix == ".gz" else body)
        except OSError as error:
            raise RunnerFault(f"{file}: cannot be written: {error.strerror}") from None
        return file

    def close(self) -> None:
        """Leave any game in play, and stop a Balatro that this client launched. Its transcript stays available.

        A hosted game stays open on its board.
        """
        self._held.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _copy(self, folder: RunsFolder | None) -> Self:
        clone = object.__new__(type(self))
        vars(clone).update(vars(self), _held=self._held.copy(), _folder=folder)
        if folder:
            weakref.finalize(clone, clone._held.close)
        return clone

    def _require_practice(self, done: str) -> None:
        if self._mode != "practice":
            raise RunnerFault(f'only a client with game="practice" can be {done}, and this has game="{self._mode}"')

    def _game(self) -> Session:
        if self._held.game is None:
            raise ModelFault("NO_RUN", "no game has been started; call start_run")
        return self._held.game

    def _in_play(self) -> Session:
        game = self._game()
        if ending := self._held.ending:
            how = f"is over ({ending.outcome})" if ending.finished else f"was paused: {ending.reason}"
            raise ModelFault("GAME_OVER", f"the game {how}; call start_run")
        return game

    def _choose(
        self, seed: str | None, deck: str | None, stake: str | None, target_ante: int | None
    ) -> tuple[str, tuple[str, str, int]]:
        def read(name: str, value: object, reader: Callable[[Setting], Any], default: object) -> Any:
            setting = Setting(f"`{name}`", value, "start_run")
            return default if setting.is_blank else reader(setting)

        try:
            return read("seed", seed, as_seed, "".join(secrets.choice(SEED_LETTERS) for _ in range(8))), (
                read("deck", deck, as_deck, self._settings.deck),
                read("stake", stake, as_stake, self._settings.stake),
                read("target_ante", target_ante, as_target_ante, self._settings.target_ante),
            )
        except SettingsError as error:
            raise ModelFault("BAD_ARGS", str(error)) from None


def _warn(seed: str, warning: str) -> None:
    _log.warning("%s: %s", seed, warning)


@cache
def _build() -> Build:
    """Return a build whose hash is no release's, since the moves come from code that no release holds."""
    return Build(VERSION, code_hash(extra={"client": b""}))
