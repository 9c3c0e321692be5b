"""The Inspect task `anteproof/balatro`: each sample is a recorded game on one seed."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import anyio.to_thread

from runner.extras import optional_imports

with optional_imports("The Inspect task"):
    from inspect_ai import Task, task
    from inspect_ai.dataset import Sample
    from inspect_ai.model import get_model
    from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
    from inspect_ai.util import LimitExceededError, concurrency

from runner.client.inspect_player import InspectPlayer
from runner.client.resources import LEFT, Resources
from runner.faults import Fault, RunnerFault
from runner.games.spec import GameSpec
from runner.players.llm.player import UnansweredTurn
from runner.players.llm.prompt import Prompt, load_prompt
from runner.session.folder import GameKey, RunsFolder
from runner.session.seat import Seat, SessionConfig, failure
from runner.session.session import Session
from runner.settings import PlaySettings, Setting, Sources, game_spec, load_sources, play_settings, submit_settings
from runner.settings.general import as_deck, as_seeds, as_stake, as_target_ante
from shared_scoring.leaderboard.setups import setup_of
from shared_scoring.referee.journal import Build
from shared_scoring.referee.record import Ending
from shared_scoring.referee.turn import Decision
from shared_scoring.system.code_hash import code_hash
from shared_scoring.verdict import Track
from shared_scoring.version import VERSION

_RESULT = "anteproof:result"  # in a sample's store
_PLACE = "the task's arguments"

_log = logging.getLogger("runner")


@dataclass(frozen=True, kw_only=True)
class _TaskConfig:
    """All that is the same for every game of a task."""

    sources: Sources
    settings: PlaySettings
    spec: GameSpec
    prompt: Prompt
    build: Build
    submitter: str | None
    resume: bool


def balatro(
    seeds: str | int | Sequence[str | int] | None = None,
    game: str = "practice",
    deck: str | None = None,
    stake: str | None = None,
    target_ante: int | None = None,
    max_decisions: int | None = None,
    max_consecutive_illegal: int | None = None,
    runs_dir: str | None = None,
    prompt_dir: str | None = None,
    resume: bool = False,
) -> Task:
    """Balatro, scored from 0 to 100. What is left out comes from the runner's settings.

    `game` is `practice`, `attach` or `spawn`; it cannot be `hosted`.

    Inspect's token, cost and time limits pause the game. The answer that crosses a limit is not played, and the sample
    is scored as it stands. `resume` continues the game without paying for its moves again. Use `max_decisions` rather
    than `--message-limit`, since every request has two messages.

    An OpenAI-compatible reply is read as `runner bench` reads it. Other protocols, streams and cached answers pass
    through Inspect first, which may repair or retry a broken call.

    Runs take Inspect's name for the model and a digest of its settings. The settings are recorded as you asked for
    them, so leave out any that Inspect says the model ignores.
    """
    sources = load_sources()
    given: dict[str, tuple[object, Callable[[Setting], Any]]] = {
        "seeds": (list(seeds) if isinstance(seeds, tuple) else seeds, as_seeds),
        "deck": (deck, as_deck),
        "stake": (stake, as_stake),
        "target_ante": (target_ante, as_target_ante),
        "max_decisions": (max_decisions, Setting.as_whole),
        "max_consecutive_illegal": (max_consecutive_illegal, lambda setting: setting.as_whole(1)),
        "runs_dir": (runs_dir and str(runs_dir), Setting.as_path),
    }
    chosen = {name: read(Setting(name, value, _PLACE)) for name, (value, read) in given.items() if value is not None}
    settings = replace(play_settings(sources), **chosen)
    mode: Any = Setting("game", game, _PLACE).as_choice(("practice", "attach", "spawn"))
    prompts = Path(prompt_dir).expanduser() if prompt_dir else None
    config = _TaskConfig(
        sources=sources,
        settings=replace(settings, runs_dir=settings.runs_dir.absolute()),
        spec=replace(game_spec(sources), mode=mode),
        prompt=load_prompt(prompts),
        # No release holds the code that asks the model, so the hash must be no release's.
        build=Build(VERSION, code_hash(prompt_dir=prompts, extra={"inspect": b""})),
        submitter=submit_settings(sources).submitter,
        resume=Setting("resume", resume, _PLACE).as_switch(),
    )

    @solver(name="balatro_game")
    def recorded_game() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            async with nullcontext() if mode == "practice" else concurrency("balatro", 1):  # there is one real game
                await _play(config, state)
            return state

        return solve

    return Task(
        dataset=[Sample(id=seed, input=f"Play Balatro on the seed {seed}.") for seed in settings.seeds],
        solver=recorded_game(),
        scorer=balatro_score(),
        version=VERSION,
    )


# Inspect names a task after its module's package, or after nothing in an editable install, where it also moves to the
# module's folder. A task of no module has one name in every install, and reads the settings where the user is.
balatro.__module__ = "anteproof"
task(name="anteproof/balatro")(balatro)


@scorer(metrics=[mean(), stderr()])
def balatro_score() -> Scorer:
    """Score the game as far as it went."""

    async def score(state: TaskState, target: Target) -> Score:
        if (result := state.store.get(_RESULT)) is None:
            return Score(value=0.0, explanation="No move was made.")
        return Score(value=result["score"], answer=result["outcome"], explanation=result["reason"], metadata=result)

    return score


async def _play(config: _TaskConfig, state: TaskState) -> None:
    """Play one sample. However it ends, the game keeps its transcript, and its journal if it is unfinished."""
    player = InspectPlayer(get_model(), config.prompt, config.sources)
    held = Resources(config.spec, player.scrubber.text)
    ending = LEFT

    def make(game: Session, decision: Decision) -> None:
        with held.playing():
            game.decide(decision, player.model.settings)
            game.move()

    try:
        await anyio.to_thread.run_sync(held.begin, lambda seat, stack: _configure(config, player, state, seat, stack))
        while held.game and not held.ending:
            decision = await player.decide(held.game.record.turn)
            with anyio.CancelScope(shield=True):  # it has been paid for
                await anyio.to_thread.run_sync(make, held.game, decision)
    except LimitExceededError as limit:
        ending = Ending("cap", f"it reached Inspect's {limit.type} limit", finished=False)
        raise
    except Exception as error:  # a provider's own words may name the account, so only Inspect's log has them
        fault = error if isinstance(error, Fault) else RunnerFault(f"Inspect stopped it with {type(error).__name__}")
        if isinstance(fault, UnansweredTurn) and fault.public:
            fault = RunnerFault(fault.public)
        ending = failure(fault, player.scrubber.text)._replace(fault=None)
        raise
    finally:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(_close, held, ending)
        player.close()
        _report(state, held, player)


def _configure(
    config: _TaskConfig, player: InspectPlayer, state: TaskState, seat: Seat, stack: ExitStack
) -> SessionConfig:
    settings, model, seed = config.settings, player.model, str(state.sample_id)
    folder = RunsFolder(settings.runs_dir)
    effort = model.settings and model.settings.reasoning_effort
    # A game is resumed only under its own setup, and never by another epoch.
    key = f"{setup_of(model, config.build.code_hash).id} {effort or ''} {model.model_id} epoch {state.epoch}"
    first = GameKey(key, Track(seat.kind, settings.deck, settings.stake, settings.target_ante), seed, 0)
    return SessionConfig(
        key=stack.enter_context(folder.claim_repeat(first, resume=config.resume)),
        folder=folder,
        settings=settings,
        model=model,
        build=config.build,
        submitter=config.submitter,
        scrubber=player.scrubber,
        warn=lambda warning: _log.warning("%s: %s", seed, player.scrubber.text(warning)),
    )


def _close(held: Resources, ending: Ending) -> None:
    try:
        if not held.ending:
            held.finish(ending)
    finally:
        held.close()


def _report(state: TaskState, held: Resources, player: InspectPlayer) -> None:
    if held.game and held.ending and held.path:
        record = held.game.transcript(held.ending).run_record
        result = {
            "score": record.score,
            "outcome": record.outcome,
            "reason": record.error,
            "finished": held.ending.finished,
            "moves": record.actions,
            "illegal_moves": record.illegal_actions,
            "transcript": held.path.name,
        }
        state.store.set(_RESULT, result)
    if player.output:
        state.output, state.messages = player.output, player.exchange
