"""Turning a transcript's bytes into a verdict and a row. This work is slow, so it stays off the event loop."""

from collections.abc import Sequence

from server.runs.records import StoredRun, VerifiedRun
from server.runs.redaction import redact
from server.runs.transcripts import compress
from shared_scoring.leaderboard.duplicates import fingerprint_of
from shared_scoring.leaderboard.names import model_key, row_name
from shared_scoring.leaderboard.setups import PlayerIdentity, identity_of, model_label
from shared_scoring.system.releases import Release
from shared_scoring.transcript.codec import decode_transcript, parse_transcript, printable
from shared_scoring.transcript.limits import plausible_usage
from shared_scoring.transcript.provider_info import distinct_names
from shared_scoring.transcript.run_hash import ID_DIGITS
from shared_scoring.transcript.schema import Model, Transcript
from shared_scoring.verdict import Accepted, Difference, Flag, Refusal
from shared_scoring.verify import dealers_verdict, verify


def judge(body: bytes, releases: Sequence[Release]) -> VerifiedRun | Refusal:
    """Decode, verify and compress a submission, or raise MalformedTranscript."""
    transcript = decode_transcript(body)
    verdict = verify(transcript, releases)
    if isinstance(verdict, Refusal):
        return verdict
    return VerifiedRun(verdict, _run(transcript, verdict), compress(body), fingerprint_of(transcript, verdict.outcome))


def judge_dealt(body: bytes) -> VerifiedRun:
    """Score a transcript that this board wrote of a game that it dealt. It is never refused, and repeats no other."""
    transcript = parse_transcript(body)
    verdict = dealers_verdict(transcript)
    return VerifiedRun(verdict, _run(transcript, verdict), compress(body))


def public_identity(model: Model, code_hash: str) -> PlayerIdentity:
    """Return `identity_of` with its names redacted, as a run is stored and ranked under them."""
    # Keys are known by their case, so names are redacted before they are folded.
    effort = (model.settings and model.settings.reasoning_effort) or ""
    return identity_of(model, code_hash)._replace(
        model_id=public_model_id(model_label(model)), effort=row_name(_label(effort.strip()))
    )


def public_model_id(label: str) -> str:
    """Return the id under which a model of this label is stored, before any merge."""
    return model_key(_label(label))


def _run(transcript: Transcript, verdict: Accepted) -> StoredRun:
    """Make the run's row. The public sees it, so every text that came from the client is redacted."""
    track, tally, model, difference = verdict.track, verdict.tally, transcript.model, verdict.difference
    model_id, effort, _ = public_identity(model, transcript.code_hash)
    return StoredRun(
        id=verdict.run_hash[:ID_DIGITS],
        run_hash=verdict.run_hash,
        verifier_version=verdict.verifier_version,
        client_game_id=_label(transcript.run_record.game_id),
        handle=_label(transcript.submitter) if transcript.submitter else None,
        model_name=_label(model.name).strip() or model_id,
        model_id=model_id,
        effort=effort,
        setup=verdict.setup.id,
        setup_label=verdict.setup.label,
        eval_version=_label(transcript.eval_version),
        code_hash=_label(transcript.code_hash),
        game=track.game,
        deck=_label(track.deck),
        stake=_label(track.stake),
        target_ante=track.target_ante,
        seed=redact(verdict.seed),
        score=verdict.score,
        evalatro_score=verdict.evalatro_score,
        progress=verdict.progress,
        legality=verdict.legality,
        outcome=verdict.outcome,
        evidence=verdict.evidence,
        difference=difference and _redacted(difference),
        rules=verdict.rules,
        flags=tuple(Flag(flag.code, flag.move, redact(flag.message)) for flag in verdict.flags),
        held_back=verdict.held_back,
        client_score_agrees=verdict.client_score_agrees,
        official=verdict.official,
        max_ante=tally.max_ante,
        final_round=tally.final_round,
        final_money=tally.final_money,
        ended_by=tally.ended_by and _label(tally.ended_by),
        actions=tally.actions,
        illegal_actions=tally.illegal_actions,
        move_count=len(transcript.moves),
        ts=transcript.run_record.ts,
        duration_ms=plausible_usage(tally.duration_ms),
        tokens_in=plausible_usage(tally.tokens_in),
        tokens_out=plausible_usage(tally.tokens_out),
        cost_usd=plausible_usage(tally.cost_usd),
        tokens_cached=tally.tokens_cached,
        tokens_reasoning=tally.tokens_reasoning,
        served_models=distinct_names(map(redact, tally.served_models)),
        served_providers=distinct_names(map(redact, tally.served_providers)),
        served_fingerprints=distinct_names(map(redact, tally.served_fingerprints)),
    )


def _redacted(difference: Difference) -> Difference:
    """Redact a difference's texts, from which its message is worked out anew."""
    field, recorded, replayed = map(redact, (difference.field, difference.recorded, difference.replayed))
    return Difference(difference.move, field, recorded, replayed, difference.cause)


def _label(text: str) -> str:
    return printable(redact(text))
