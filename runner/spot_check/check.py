"""One spot check of an entry: which positions it has, what is left to ask, and what it found."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from random import SystemRandom

import msgspec

from runner.bench.model_setup import ModelSetup
from runner.faults import RunnerFault
from runner.players.llm.prompt import load_prompt
from runner.players.llm.sizes import request_size
from runner.spot_check.allowance import Allowance, Estimate, estimate
from runner.spot_check.asking import Question, ask_all
from runner.spot_check.entry import BoardEntry
from runner.spot_check.journal import Answered, CheckJournal, Drawn, Place
from shared_scoring.spot_check import (
    CHECK_VERSION,
    AskedPosition,
    BadCheck,
    CheckResult,
    LeftOutPosition,
    SpotCheck,
    answer_of,
    work_out,
)
from shared_scoring.spot_check.result import FEWEST_POSITIONS, TOLERATED, Cause, is_other_snapshot

ANSWERS = 2  # in each position

_KEPT_SECONDS = 24 * 3600  # for so long, running a finished check again only shows it


class Check:
    """A check of an entry with the checker's model. Making one asks the model nothing, and writes nothing."""

    def __init__(self, entry: BoardEntry, own: ModelSetup, positions: int, folder: Path) -> None:
        self.entry, self._wanted = entry, positions
        self.setup, self._lacks = entry.setup_for(own)
        spec = self.setup.spec
        which = (entry.address, entry.id, spec.base_url, spec.model_id, positions, self._lacks, CHECK_VERSION)
        self.path = folder / f"{hashlib.sha256(msgspec.json.encode(which)).hexdigest()[:16]}.jsonl"

    def begin(self, *, fresh: bool = False, to_publish: bool = False) -> None:
        """Go on with the check in the journal, or else draw new positions.

        A finished one is kept for a day, or until it is published if that is asked for. `fresh` gives it up at once.
        """
        try:
            kept = CheckJournal.read(self.path)
        except RunnerFault:
            if not fresh:
                raise
            kept = None
        if kept and set(kept.drawn.games) <= set(self.entry.games):
            self._take_up(kept)
            is_recent = self.covers_entry and time.time() - self.path.stat().st_mtime < _KEPT_SECONDS
            if not self.remaining():
                is_wanted = not fresh and (is_recent or (to_publish and not kept.is_published))
            else:  # The very command that began it must go on with it.
                is_wanted = self.covers_entry or not fresh
            if is_wanted:
                return
        places = self.entry.places()
        drawn = SystemRandom().sample(places, min(self._wanted, len(places)))
        self._take_up(CheckJournal(self.path, Drawn(games=self.entry.games, places=drawn)))

    def _take_up(self, journal: CheckJournal) -> None:
        self.journal = journal
        rebuilt = list(self.entry.rebuild(journal.drawn.places))
        self.left_out = tuple(each for each in rebuilt if isinstance(each, LeftOutPosition))
        exact = {each.place: each for each in rebuilt if isinstance(each, Question)}
        self.questions = [exact[place] for place in journal.drawn.places if place in exact]
        self._elsewhere: set[Place] = set()  # the positions that another snapshot answered
        for question in self.questions:
            self._note_snapshot(question)

    @property
    def covers_entry(self) -> bool:
        """Whether the games that counted when the check began are still all that count."""
        return set(self.journal.drawn.games) == set(self.entry.games)

    @property
    def futile(self) -> Cause | None:
        """Why no further answer could make the check conclusive, if so. A small one that is asked for is still made."""
        causes: dict[Cause, bool] = {
            "left_out": len(self.left_out) > TOLERATED * len(self.journal.drawn.places),
            "too_few": len(self.questions) < FEWEST_POSITIONS <= self._wanted,
            "other_snapshot": len(self._elsewhere) > TOLERATED * len(self.questions),
        }
        return self._lacks or next((cause for cause, holds in causes.items() if holds), None)

    def remaining(self) -> list[Question]:
        """List each question once for every answer that it still needs."""
        if self.futile:
            return []
        return [each for each in self.questions for _ in range(ANSWERS - len(self.journal.answers[each.place]))]

    def estimate(self) -> Estimate:
        """Estimate the remaining requests, by the check's own answers once it has any."""
        prompt, spec = load_prompt(self.setup.prompt_dir), self.setup.spec
        turns = {question.place: question.turn for question in self.remaining()}
        size_at = {place: request_size(prompt, turn, spec.mode) for place, turn in turns.items()}
        sizes = [size_at[question.place] for question in self.remaining()]
        recorded = [question.move for question in self.questions]
        return estimate(sizes, self.journal.decisions() or recorded, spec)

    def ask(self, allowance: Allowance, jobs: int, on_answer: Callable[[], None] = lambda: None) -> None:
        """Ask the model the remaining questions, or raise the fault that pauses the check."""

        def keep(question: Question, answer: Answered) -> None:
            self.journal.add(answer)
            self._note_snapshot(question)
            on_answer()

        ask_all(self.remaining(), self.setup, allowance, jobs=jobs, is_settled=lambda: bool(self.futile), keep=keep)

    def document(self) -> SpotCheck:
        """Return the finished check as it is published."""
        asked = [
            AskedPosition(run_id=run_id, move=move, answers=(answer_of(answers[0]), answer_of(answers[1])))
            for (run_id, move), answers in sorted(self.journal.answers.items())
            if len(answers) >= ANSWERS
        ]
        return SpotCheck(
            version=CHECK_VERSION,
            entry_id=self.entry.id,
            games=tuple(self.journal.drawn.games),
            positions=tuple(asked),
            left_out=() if self.futile == "too_few" else self.left_out,  # beside no answers, even one would be too many
            lacks=self._lacks,
        )

    def result(self) -> CheckResult:
        """Work out what the finished check found."""
        try:
            return work_out(self.document(), self.entry.transcript)
        except BadCheck as error:
            raise RunnerFault(f"the check cannot be worked out: {error}") from None

    def _note_snapshot(self, question: Question) -> None:
        answers = self.journal.answers[question.place]
        if len(answers) >= ANSWERS and is_other_snapshot([answer_of(question.move), *map(answer_of, answers)]):
            self._elsewhere.add(question.place)
