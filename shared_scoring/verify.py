"""From transcript to verdict: the one function that the board and `runner verify` both call."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from shared_scoring import score
from shared_scoring.checks import check_transcript
from shared_scoring.checks.flags import HOLDING_FLAGS, MANY_IDLE_MOVES, abandonment_flags, clock_flags, record_flags
from shared_scoring.leaderboard.setups import identity_of
from shared_scoring.replay.hosted import hosted_engine, hosted_refusal
from shared_scoring.replay.search import Search
from shared_scoring.score import count_idle, derive_outcome
from shared_scoring.system.releases import Release, is_official
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.facts import Facts, facts_of
from shared_scoring.transcript.provider_info import distinct_names, token_total
from shared_scoring.transcript.run_hash import run_hash, track_of
from shared_scoring.transcript.schema import Transcript
from shared_scoring.verdict import (
    SCORED_OUTCOMES,
    Accepted,
    Difference,
    Flag,
    Outcome,
    Refusal,
    RulesMet,
    Tally,
    Verdict,
)
from shared_scoring.version import VERIFIER_VERSION


class _Grade(NamedTuple):
    """What the checks and the replay make of a game that could have happened."""

    engine: int
    rules: RulesMet = RulesMet()
    difference: Difference | None = None
    check_flags: Sequence[Flag] = ()
    replay_flags: Sequence[Flag] = ()


def verify(transcript: Transcript, releases: Sequence[Release] = ()) -> Verdict:
    """Check, replay and score a transcript. `releases` decide whether the run is official."""
    states = facts_of(transcript.states())
    grade = (_grade_hosted if transcript.config.game == "hosted" else _grade)(transcript, states)
    return grade if isinstance(grade, Refusal) else _accepted(transcript, states, grade, releases)


def dealers_verdict(transcript: Transcript) -> Accepted:
    """Score a hosted game without replaying it, for the board that dealt it and made every move itself.

    So no change in the engine can keep the game from counting.
    """
    return _accepted(transcript, facts_of(transcript.states()), _Grade(hosted_engine(transcript.config)), ())


def _accepted(transcript: Transcript, states: Sequence[Facts], grade: _Grade, releases: Sequence[Release]) -> Accepted:
    hosted = transcript.config.game == "hosted"
    moves, target_ante, record = transcript.moves, transcript.target_ante, transcript.run_record
    illegal = len([move for move in moves if move.illegal])
    progress, legality = score.progress(states, target_ante), score.legality(illegal, len(moves))
    ours = score.points(progress, legality)
    evalatros = score.points(score.evalatro_progress(states, len(moves), target_ante), legality)
    agrees = score.agrees(record.score, ours) or score.agrees(record.score, evalatros)
    outcome = derive_outcome(moves, states, target_ante, record.outcome)
    if hosted and outcome not in SCORED_OUTCOMES:  # every dealt game counts
        outcome = "stuck"

    found = [*grade.check_flags, *clock_flags(transcript), *record_flags(transcript, outcome, illegal)]
    found += grade.replay_flags
    found += abandonment_flags(transcript, outcome) if hosted else ()
    found += _move_flags(transcript, states, progress, illegal)
    if not agrees:
        figures = f"ours is {score.rounded(ours)} and Evalatro's {score.rounded(evalatros)}"
        found.append(Flag("score_mismatch", None, f"the client's score is {record.score:g}; {figures}"))
    flags = _first_of_each(found)

    model_id, effort, setup = identity_of(transcript.model, transcript.code_hash)
    return Accepted(
        run_hash=run_hash(transcript, states, outcome),
        verifier_version=VERIFIER_VERSION,
        track=track_of(transcript),
        seed=printable(transcript.config.seed),
        model_id=model_id,
        effort=effort,
        setup=setup,
        score=score.rounded(ours),
        evalatro_score=score.rounded(evalatros),
        progress=float(progress),
        legality=float(legality),
        outcome=outcome,
        evidence="consistent" if grade.difference else "replayed",
        difference=grade.difference,
        rules=grade.rules,
        engine=grade.engine,
        official=is_official(releases, transcript.eval_version, transcript.code_hash, agrees),
        client_score_agrees=agrees,
        flags=flags,
        held_back=not hosted and any(flag.code in HOLDING_FLAGS for flag in flags),
        tally=_tally(transcript, states, outcome, illegal),
    )


def _grade(transcript: Transcript, states: Sequence[Facts]) -> _Grade | Refusal:
    search = Search(transcript)
    checked = check_transcript(transcript, states, search.best.reproduce(states, transcript.acts))
    if isinstance(checked, Refusal):
        return checked
    difference = search.follow(states)
    replayer = search.best
    return _Grade(replayer.variant.engine, replayer.rules_met(), difference, checked, replayer.notes)


def _grade_hosted(transcript: Transcript, states: Sequence[Facts]) -> _Grade | Refusal:
    return hosted_refusal(transcript, states) or _Grade(hosted_engine(transcript.config))


def _move_flags(transcript: Transcript, states: Sequence[Facts], progress: Fraction, illegal: int) -> Iterator[Flag]:
    moves = transcript.moves
    idle = count_idle(moves, states)
    lift = progress * 100 * (score.legality(illegal, len(moves)) - score.legality(illegal, len(moves) - idle))
    if lift > 1:
        yield Flag("padding", None, f"{idle} moves that did nothing lift the score by {float(lift):.1f}")
    elif idle >= MANY_IDLE_MOVES:
        yield Flag("idle_moves", None, f"{idle} of {len(moves)} moves did nothing")
    for index, state in enumerate(states[: len(moves)]):
        if state.ante > transcript.target_ante:
            yield Flag("past_target", index, f"the run had already passed ante {transcript.target_ante}")
            return


def _first_of_each(flags: Iterable[Flag]) -> tuple[Flag, ...]:
    first: dict[str, Flag] = {}
    for flag in flags:
        first.setdefault(flag.code, flag)
    return tuple(first.values())


def _tally(transcript: Transcript, states: Sequence[Facts], outcome: Outcome, illegal: int) -> Tally:
    record, last = transcript.run_record, states[-1]
    # A hosted game may have no move. That shows nothing of what its model costs, least of all that it is free.
    no_tokens, no_cost = (partial or not transcript.moves for partial in (record.tokens_partial, record.cost_partial))
    served = {move.served for move in transcript.moves if move.served}
    return Tally(
        max_ante=min(max(state.ante for state in states) - 1, transcript.target_ante),
        final_round=last.round,
        final_money=last.money,
        actions=len(transcript.moves),
        illegal_actions=illegal,
        ended_by=last.blind.name if outcome == "lost" and last.blind else None,
        duration_ms=max(0.0, record.duration_ms),
        tokens_in=None if no_tokens else record.tokens_in,
        tokens_out=None if no_tokens else record.tokens_out,
        cost_usd=None if no_cost else record.cost_usd,
        tokens_cached=token_total(move.tokens_cached for move in transcript.moves),
        tokens_reasoning=token_total(move.tokens_reasoning for move in transcript.moves),
        served_models=distinct_names(each.model for each in served),
        served_providers=distinct_names(each.provider for each in served),
        served_fingerprints=distinct_names(each.fingerprint for each in served),
    )
