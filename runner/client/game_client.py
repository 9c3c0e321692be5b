"""`GameClient`: the game, a move at a time, for a user's own code."""

import gzip
import os
import secrets
import weakref
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Self, get_args

import msgspec

from runner.client.actions import Action, agent_model, decision_of
from runner.client.place import Place
from runner.client.run import Run
from runner.faults import ModelFault, RunnerFault
from runner.games.spec import GameMode
from runner.play.loop import tidy
from runner.players.llm.tools import tools_for
from runner.privacy import scrubber
from runner.runs.folder import RunsFolder
from runner.settings import (
    Setting,
    SettingsError,
    game_spec,
    load_sources,
    play_settings,
    submit_settings,
)
from runner.settings.play import as_deck, as_seed, as_stake, as_target_ante
from shared_scoring.actions import ACTIONS
from shared_scoring.codec import encode_transcript
from shared_scoring.codehash import code_hash
from shared_scoring.referee.entries import Build
from shared_scoring.referee.turn import Turn
from shared_scoring.transcript import LONGEST_NAME, Config, State, Transcript
from shared_scoring.verdict import Outcome
from shared_scoring.version import VERSION

_SEED_LETTERS = "123456789ABCDEFGHIJKLMNPQRSTUVWXYZ"  # those of the game's own seeds


class GameClient:
    """One table, for one thread at a time. Every error is a `Fault`, with a `code` and an `explanation`.

    `game`, `port` and `runs_dir` default to the runner's settings. Games are journalled in the runs folder, except
    that `game="practice"` writes nothing unless `runs_dir` is given. `name` is the player's in transcripts.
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
            self._submitter, self._scrubber = submit_settings(sources).submitter, scrubber(sources)
        except SettingsError as error:
            raise RunnerFault(str(error)) from None
        if not 0 < len(name := self._scrubber.text(name.strip())) <= LONGEST_NAME:
            raise RunnerFault(f"a player's name has 1 to {LONGEST_NAME} characters")
        self._model = agent_model(name)
        spec = replace(spec, mode=game or spec.mode, port=spec.port if port is None else port)
        folder = runs_dir or (None if spec.mode == "practice" else self._settings.runs_dir)
        self._folder = RunsFolder(Path(folder).expanduser().absolute()) if folder else None
        self._place = Place(spec, self._scrubber.text)
        weakref.finalize(self, self._place.close)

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
        """
        config = self._config(seed, deck, stake, target_ante)
        if resume and not (seed and self._folder):
            raise ModelFault("BAD_ARGS", "`resume` needs the game's seed, and a client that keeps its games")
        with self._place.taken() as (link, stack):
            run = Run(stack, self._folder, self._settings.max_consecutive_illegal)
            config = msgspec.structs.replace(config, game=link.kind)
            run.begin(link, config, self._model, _build(), self._submitter, resume=resume)
            self._place.run = run
        return run.record.state

    def get_state(self) -> State:
        """What a player sees, as it stood after the last move."""
        return self._run().record.state

    def get_valid_actions(self) -> list[str]:
        """The tools on offer now. There are none before a game is started, or once it has ended."""
        run = self._place.run
        return list(run.record.state.legal_actions) if run and not run.ending else []

    @staticmethod
    def get_tools() -> list[dict[str, Any]]:
        """Every action, with its description and JSON Schema, in the form of OpenAI's function tools."""
        return deepcopy(tools_for(ACTIONS))

    def execute_action(self, action: Action | Mapping[str, Any]) -> State:
        """Make a move. A ModelFault means that nothing changed; during a game it is recorded as an illegal move."""
        run = self._run()
        if run.ending:
            how = f"is over ({run.ending.outcome})" if run.ending.finished else f"was paused: {run.ending.reason}"
            raise ModelFault("GAME_OVER", f"the game {how}; call start_run")
        decision = tidy(decision_of(action, self._scrubber.text), self._scrubber)
        with self._place.playing():
            move = run.play(decision)
        if move.illegal:
            raise ModelFault.parse(move.illegal)
        return run.record.state

    @property
    def turn(self) -> Turn | None:
        """The state with the target ante, the player's notes and its last error. None before a game is started."""
        return self._place.run.record.turn if self._place.run else None

    @property
    def outcome(self) -> Outcome | None:
        """None while the game is in play."""
        ending = self._run().ending
        return ending.outcome if ending else None

    @property
    def transcript_path(self) -> Path | None:
        """Where the runs folder holds the transcript, once a game that is kept there has ended or been left."""
        return self._run().path

    def transcript(self) -> Transcript:
        """The game so far. One that has not ended has the outcome `cap`."""
        return self._run().transcript()

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the transcript for `runner verify` and `runner submit`: as JSON, gzipped if the name ends in `.gz`."""
        file, body = Path(path), encode_transcript(self.transcript())
        try:
            file.write_bytes(gzip.compress(body, mtime=0) if file.suffix == ".gz" else body)
        except OSError as error:
            raise RunnerFault(f"{file}: cannot be written: {error.strerror}") from None
        return file

    def close(self) -> None:
        """Leave any game in play, and stop a Balatro that this client launched. Its transcript stays available."""
        self._place.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self) -> Run:
        if self._place.run is None:
            raise ModelFault("NO_RUN", "no game has been started; call start_run")
        return self._place.run

    def _config(self, seed: str | None, deck: str | None, stake: str | None, target_ante: int | None) -> Config:
        def read(name: str, value: object, reader: Callable[[Setting], Any], default: object) -> Any:
            setting = Setting(f"`{name}`", value, "start_run")
            return default if setting.is_blank else reader(setting)

        try:
            return Config(
                seed=read("seed", seed, as_seed, "".join(secrets.choice(_SEED_LETTERS) for _ in range(8))),
                deck=read("deck", deck, as_deck, self._settings.deck),
                stake=read("stake", stake, as_stake, self._settings.stake),
                target_ante=read("target_ante", target_ante, as_target_ante, self._settings.target_ante),
            )
        except SettingsError as error:
            raise ModelFault("BAD_ARGS", str(error)) from None


@cache
def _build() -> Build:
    """The moves come from code that no release holds, so the hash must be no release's."""
    return Build(VERSION, code_hash(extra={"client": b""}))
