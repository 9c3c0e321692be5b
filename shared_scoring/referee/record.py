"""A game so far, gathered from its journal's entries, and the transcript that it makes."""

import hashlib
from collections.abc import Iterable
from copy import copy
from math import fsum
from typing import NamedTuple, Self

from msgspec.structs import astuple, replace

from shared_scoring import score
from shared_scoring.phases import GAME_OVER
from shared_scoring.recall.full_texts import Counts, counts_after
from shared_scoring.recall.memory import AT_START, remember
from shared_scoring.referee.faults import Fault
from shared_scoring.referee.journal import OTHER_SETUP, REFUSED_PARAMETERS, Began, Decided, JournalEntry, Moved, Resumed
from shared_scoring.referee.refused import refused_move
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.score import STUCK_ILLEGAL, STUCK_UNCHANGED
from shared_scoring.transcript.facts import facts_of
from shared_scoring.transcript.schema import (
    DEFAULT_TARGET_ANTE,
    MAX_MOVES,
    Abandonment,
    ClientMeta,
    Model,
    Move,
    RunRecord,
    State,
    Transcript,
)
from shared_scoring.verdict import Outcome
from shared_scoring.version import VERSION


class GameLimits(NamedTuple):
    """The user's limits on one game, where 0 sets none. No game goes on past `STUCK_ILLEGAL`, since no more counts."""

    moves: int = 0
    illegal_in_a_row: int = STUCK_ILLEGAL


class Ending(NamedTuple):
    """How a game has ended, or why it is paused."""

    outcome: Outcome
    reason: str | None = None
    finished: bool = True  # otherwise the game can be resumed
    fault: Fault | None = None
    abandoned: Abandonment | None = None  # of a hosted game, whose outcome is then `stuck`


class GameRecord:
    """A game so far, built from its journal's entries. It gives the next turn, the ending and the transcript."""

    def __init__(self, began: Began, later: Iterable[JournalEntry] = (), *, keep_moves: bool = True) -> None:
        """Without `keep_moves`, `moves` holds only the last: enough to referee, but not for a turn or a transcript."""
        self.began, self.state, self.model = began, began.state, began.model
        self.target_ante = began.config.target_ante or DEFAULT_TARGET_ANTE
        self.moves: list[Move] = []
        self.move_count, self._keep_moves = 0, keep_moves
        self.pending_decision: Decided | None = None  # paid for, and not yet made
        self.notes = ""
        self.refused_parameters: list[str] = []
        self._builds, self._mixed = [began.build], False
        self._prompts: set[str | None] = set()  # those on which a decision was made; None is unknown
        self._hand_order: tuple[str, ...] = ()
        self._elapsed_ms = self._illegal_streak = self._idle_streak = 0
        self._stuck_on: str | None = None  # the refusal that made it stuck; a journal of 0.6.0 may go on past it
        self._memory, self._counts, self._remembered = AT_START, Counts(), 0  # after so many moves
        for entry in later:
            self.add(entry)

    @property
    def answers(self) -> list[Move | Decision]:
        """All that was paid for: the moves, and a decision that is not yet made."""
        return [*self.moves, *([self.pending_decision.decision] if self.pending_decision else [])]

    def copy(self) -> Self:
        """Copy the record. The moves so far are shared, since none ever changes."""
        clone = copy(self)
        clone.moves, clone.refused_parameters = self.moves[:], self.refused_parameters[:]
        clone._builds, clone._prompts = self._builds[:], set(self._prompts)
        return clone

    def add(self, entry: JournalEntry) -> None:
        """Take in the journal's next entry, or raise ValueError if it is out of place."""
        if isinstance(entry, Decided):
            self.pending_decision, self.model = entry, replace(self.model, settings=entry.settings)
            self._note_setup(entry)
        elif isinstance(entry, Moved) and self.pending_decision:
            self._add_move(self.pending_decision, entry)
        elif isinstance(entry, Resumed):
            self._builds.append(entry.build)
            self._hand_order = entry.hand_order
        else:
            raise ValueError(f"a {type(entry).__name__.lower()} entry is out of place")

    def _note_setup(self, decided: Decided) -> None:
        """Note whether the setup has changed. A setting that the provider refused is missing, which is no change."""
        diagnostic, asked = decided.decision.diagnostic or {}, self.began.model.settings
        if isinstance(refused := diagnostic.get(REFUSED_PARAMETERS), list):
            self.refused_parameters += refused
        build = self._builds[-1]
        reader = (
            self.began.model if len(self._builds) == 1 else replace(self.began.model, prompt_hash=build.prompt_hash)
        )
        self._prompts.add(reader.known_prompt(build.code_hash))
        self._mixed |= OTHER_SETUP in diagnostic
        if asked and decided.settings:
            pairs = zip(astuple(asked), astuple(decided.settings), strict=True)
            self._mixed |= any(used not in (None, first) for first, used in pairs)

    def _add_move(self, decided: Decided, moved: Moved) -> None:
        decision = decided.decision
        move = Move(
            step=self.move_count,
            ts=decided.ts,
            state=self.state,
            tool=decision.tool,
            args={} if decision.args is None else decision.args,
            reasoning=decision.reasoning,
            illegal=moved.illegal,
            finish_reason=decision.finish_reason,
            diagnostic=decision.diagnostic,
            tokens_in=decision.tokens_in,
            tokens_out=decision.tokens_out,
            cost_usd=decision.cost_usd,
            tokens_cached=decision.tokens_cached,
            tokens_reasoning=decision.tokens_reasoning,
            served=decision.served,
        )
        if not self._keep_moves:
            self.moves.clear()
        self.moves.append(move)
        self.move_count += 1
        self.pending_decision, self.state = None, moved.state or self.state
        self._elapsed_ms += decided.elapsed_ms + moved.elapsed_ms
        self._illegal_streak = self._illegal_streak + 1 if move.refused else 0
        if self._illegal_streak == STUCK_ILLEGAL:
            self._stuck_on = self._stuck_on or move.illegal
        # Rearranging changes the state, but a model could do it for ever at its owner's cost.
        self._idle_streak = self._idle_streak + 1 if score.did_nothing(move) else 0
        if isinstance(move.args, dict) and isinstance(move.args.get("notes"), str):
            self.notes = move.args["notes"] or self.notes

    @property
    def last_error(self) -> str | None:
        """Why the last move was refused, if it was."""
        return self.moves[-1].illegal if self.moves else None

    @property
    def turn(self) -> Turn:
        """All that the player may know now."""
        self._recall()
        return Turn(
            state=self.state,
            target_ante=self.target_ante,
            notes=self.notes,
            last_error=self.last_error,
            refused=refused_move(self.moves[-1]) if self.moves else None,
            memory=self._memory,
            counts=self._counts,
        )

    def _recall(self) -> None:
        """Bring the memory and the counts up to date. Each move is folded in once, and only for a player that asks."""
        moves = self.moves
        for index in range(self._remembered, len(moves)):
            after = moves[index + 1].state if index + 1 < len(moves) else self.state
            self._memory = remember(self._memory, moves[index], after)
            self._counts = counts_after(self._counts, moves[index], after)
        self._remembered = len(moves)

    def ending(self, limits: GameLimits) -> Ending | None:
        """How the game has ended, if it can take no more moves."""
        if self.state.ante > self.target_ante:
            return Ending("won")
        if self.state.state == GAME_OVER:
            return Ending("lost")
        if self._stuck_on:
            return Ending("stuck", f"{STUCK_ILLEGAL} illegal moves in a row; the last: {self._stuck_on}")
        if 0 < limits.illegal_in_a_row <= self._illegal_streak:
            return Ending("stuck", f"{self._illegal_streak} illegal moves in a row; the last: {self.moves[-1].illegal}")
        if self._idle_streak >= STUCK_UNCHANGED:
            return Ending("stuck", f"{self._idle_streak} moves in a row did not advance the game")
        if self.move_count >= MAX_MOVES:
            return Ending("cap", f"a transcript holds at most {MAX_MOVES} moves")
        if 0 < limits.moves <= self.move_count and not self.pending_decision:
            return Ending("cap", f"it reached maxDecisionsPerGame, {limits.moves}")
        return None

    def transcript(self, ending: Ending, now_ms: int, os: str) -> Transcript:
        """Make the game's transcript. There must be at least one move, unless a hosted game was abandoned."""
        began, config = self.began, self.began.config
        moves = tuple(replace(move, state=self.in_last_order(move.state)) for move in self.moves)
        final = self.in_last_order(self.state)
        states = facts_of([*(move.state for move in moves), final])
        illegal = sum(move.refused for move in moves)
        judged = score.judged_length(moves)
        progress = score.progress(states[: judged + 1], self.target_ante)
        points = score.points(progress, score.legality_of(moves[:judged], config.game))
        record = RunRecord(
            game_id=began.game_id,
            model=self.model.name,
            seed=config.seed,
            deck=config.deck,
            stake=config.stake,
            target_ante=self.target_ante,
            max_ante=min(max(state.ante for state in states) - 1, self.target_ante),
            final_round=final.round,
            final_money=final.money,
            won=ending.outcome == "won",
            outcome=ending.outcome,
            score=score.rounded(points),
            actions=len(moves),
            illegal_actions=illegal,
            duration_ms=self._elapsed_ms,
            tokens_in=sum(move.tokens_in or 0 for move in moves),
            tokens_out=sum(move.tokens_out or 0 for move in moves),
            cost_usd=fsum(move.cost_usd or 0 for move in moves),
            error=(ending.fault.public if ending.fault else None) or ending.reason,
            ts=began.ts,
            final_state=final,
            tokens_partial=any(move.tokens_in is None or move.tokens_out is None for move in moves),
            cost_partial=any(move.cost_usd is None for move in moves),
        )
        return Transcript(
            schema_version=1,
            eval_version=self._builds[-1].eval_version,
            code_hash=_joint(build.code_hash for build in self._builds),
            submitted_at=now_ms,
            submitter=began.submitter,
            model=self._model_as_played(),
            config=config,
            run_record=record,
            final_state=final,
            abandoned=ending.abandoned,
            moves=moves,
            client_meta=ClientMeta(os=os, runner_version=VERSION, started_at=began.ts, ended_at=now_ms),
        )

    def _model_as_played(self) -> Model:
        """Describe the model as it really played. Where one build's prompt is unknown, so is the game's."""
        begun = self.began.model
        if self.began.config.game == "hosted":  # or a player could move its bad games to another entry
            return begun
        known = [prompt for prompt in self._prompts if prompt]
        return replace(
            self.model,
            asked_settings=None if self.model.settings == begun.settings else begun.settings,
            prompt_hash=_joint(known) if known and None not in self._prompts else None,
            mixed=begun.mixed or self._mixed or len(known) > 1,
        )

    def in_last_order(self, state: State) -> State:
        """Put the poker hands in the order of the last launch, which made every move and so is the one to replay."""
        if not self._hand_order:
            return state
        hands = {hand.name: hand for hand in state.poker_hands}
        return replace(state, poker_hands=tuple(hands[name] for name in self._hand_order))


def _joint(hashes: Iterable[str]) -> str:
    """Join hashes into one, since a game that two builds or two prompts had a hand in is neither's."""
    each = sorted(set(hashes))
    return each[0] if len(each) == 1 else f"sha256:{hashlib.sha256(' '.join(each).encode()).hexdigest()}"
