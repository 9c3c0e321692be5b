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
from shared_scoring.text.formatting import counted, move_name
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.cost import known_cost
from shared_scoring.transcript.facts import Facts, facts_of
from shared_scoring.transcript.provider_info import distinct_names, token_total
from shared_scoring.transcript.run_hash import run_hash, track_of
from shared_scoring.transcript.schema import Move, Transcript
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

_FIRST_TO_LEAVE_MOVES_OUT = 3  # earlier verifiers scored every move of every game
_FIRST_TO_DOUBT_ZERO = 3  # earlier verifiers took every cost of 0 for free


class _Grade(NamedTuple):
    """What the checks and the replay make of a game that could have happened."""

    engine: int
    rules: RulesMet = RulesMet()
    difference: Difference | None = None
    check_flags: Sequence[Flag] = ()
    replay_flags: Sequence[Flag] = ()


class _Scored(NamedTuple):
    """A game's moves and states, or the first of them, and what those come to."""

    moves: Sequence[Move]
    states: Sequence[Facts]
    illegal: int
    progress: Fraction
    legality: Fraction
    ours: Fraction
    evalatros: Fraction
    outcome: Outcome


def verify(transcript: Transcript, releases: Sequence[Release] = (), *, version: int = VERIFIER_VERSION) -> Verdict:
    """Check, replay and score a transcript. `releases` decide whether the run is official.

    An older `version` scores it as that verifier did, for the audit of a snapshot. The checks are always today's.
    """
    states = facts_of(transcript.states())
    grade = (_grade_hosted if transcript.config.game == "hosted" else _grade)(transcript, states)
    return grade if isinstance(grade, Refusal) else _accepted(transcript, states, grade, releases, version)


def dealers_verdict(transcript: Transcript) -> Accepted:
    """Score a hosted game without replaying it, for the board that dealt it and made every move itself.

    So no change in the engine can keep the game from counting.
    """
    return _accepted(transcript, facts_of(transcript.states()), _Grade(hosted_engine(transcript.config)), ())


def _accepted(
    transcript: Transcript,
    states: Sequence[Facts],
    grade: _Grade,
    releases: Sequence[Release],
    version: int = VERIFIER_VERSION,
) -> Accepted:
    hosted = transcript.config.game == "hosted"
    record = transcript.run_record
    # The client's summary tells of every move that it made, so it is held to the whole game.
    whole = _score(transcript, transcript.moves, states, score.legality_of(transcript.moves, "real"))
    judged = whole if version < _FIRST_TO_LEAVE_MOVES_OUT else _judged(transcript, whole)
    ours, evalatros, outcome = judged.ours, judged.evalatros, judged.outcome
    agrees = any(score.agrees(record.score, each) for each in (ours, evalatros, whole.ours, whole.evalatros))

    found = [*grade.check_flags, *clock_flags(transcript), *record_flags(transcript, whole.outcome, whole.illegal)]
    found += grade.replay_flags
    found += abandonment_flags(transcript, outcome) if hosted else ()
    found += _move_flags(transcript, judged)
    if not agrees:
        figures = f"ours is {score.rounded(ours)} and Evalatro's {score.rounded(evalatros)}"
        found.append(Flag("score_mismatch", None, f"the client's score is {record.score:g}; {figures}"))
    flags = _first_of_each(found)

    model_id, effort, setup = identity_of(transcript.model, transcript.code_hash)
    return Accepted(
        run_hash=run_hash(transcript, states, outcome),
        verifier_version=min(version, VERIFIER_VERSION),
        track=track_of(transcript),
        seed=printable(transcript.config.seed),
        model_id=model_id,
        effort=effort,
        setup=setup,
        score=score.rounded(ours),
        evalatro_score=score.rounded(evalatros),
        progress=float(judged.progress),
        legality=float(judged.legality),
        outcome=outcome,
        evidence="consistent" if grade.difference else "replayed",
        difference=grade.difference,
        rules=grade.rules,
        engine=grade.engine,
        official=is_official(releases, transcript.eval_version, transcript.code_hash, agrees),
        client_score_agrees=agrees,
        flags=flags,
        held_back=not hosted and any(flag.code in HOLDING_FLAGS for flag in flags),
        tally=_tally(transcript, judged, version),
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


def _judged(transcript: Transcript, whole: _Scored) -> _Scored:
    """Score a game on the moves that count, and with the legality of its kind."""
    moves = transcript.moves[: score.judged_length(transcript.moves)]
    legality = score.legality_of(moves, transcript.config.game)
    if len(moves) == len(whole.moves) and legality == whole.legality:
        return whole
    return _score(transcript, moves, whole.states[: len(moves) + 1], legality)


def _score(transcript: Transcript, moves: Sequence[Move], states: Sequence[Facts], legality: Fraction) -> _Scored:
    target_ante = transcript.target_ante
    progress = score.progress(states, target_ante)
    outcome = derive_outcome(moves, states, target_ante, transcript.run_record.outcome)
    if transcript.config.game == "hosted" and outcome not in SCORED_OUTCOMES:  # every dealt game counts
        outcome = "stuck"
    evalatros = score.points(score.evalatro_progress(states, len(moves), target_ante), legality)
    illegal = len([move for move in moves if move.illegal])
    return _Scored(moves, states, illegal, progress, legality, score.points(progress, legality), evalatros, outcome)


def _move_flags(transcript: Transcript, judged: _Scored) -> Iterator[Flag]:
    moves, states = judged.moves, judged.states
    if later := len(transcript.moves) - len(moves):
        stuck = f"{move_name(len(moves) - 1)} made {score.STUCK_ILLEGAL} illegal moves in a row"
        yield Flag("played_on", len(moves) - 1, f"{stuck}, so the score leaves out {counted(later, 'later move')}")
    idle = count_idle(moves, states)
    lift = judged.progress * 100 * (judged.legality - score.legality(judged.illegal, len(moves) - idle))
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


def _tally(transcript: Transcript, judged: _Scored, version: int) -> Tally:
    """Add up the moves that were judged. Usage and time are the whole game's, since all of it was paid for."""
    states, outcome = judged.states, judged.outcome
    record, last = transcript.run_record, states[-1]
    # A hosted game may have no move. That shows nothing of what its model costs, least of all that it is free.
    no_tokens, no_cost = (partial or not transcript.moves for partial in (record.tokens_partial, record.cost_partial))
    cost = record.cost_usd if version < _FIRST_TO_DOUBT_ZERO else known_cost(record.cost_usd, transcript.model)
    served = {move.served for move in transcript.moves if move.served}
    return Tally(
        max_ante=min(max(state.ante for state in states) - 1, transcript.target_ante),
        final_round=last.round,
        final_money=last.money,
        actions=len(judged.moves),
        illegal_actions=judged.illegal,
        ended_by=last.blind.name if outcome == "lost" and last.blind else None,
        duration_ms=max(0.0, record.duration_ms),
        tokens_in=None if no_tokens else record.tokens_in,
        tokens_out=None if no_tokens else record.tokens_out,
        cost_usd=None if no_cost else cost,
        tokens_cached=token_total(move.tokens_cached for move in transcript.moves),
        tokens_reasoning=token_total(move.tokens_reasoning for move in transcript.moves),
        served_models=distinct_names(each.model for each in served),
        served_providers=distinct_names(each.provider for each in served),
        served_fingerprints=distinct_names(each.fingerprint for each in served),
    )
