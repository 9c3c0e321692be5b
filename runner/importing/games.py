"""From one stored game to the bytes that are kept, and their verdict."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from runner.importing.ending import UnknownEnd, final_state
from runner.importing.rows import transcript_of, with_summary
from runner.importing.store import EvalatroGame, Row, Skipped
from runner.privacy import Scrubber
from runner.terminal.verdict_lines import refusal_detail
from shared_scoring.transcript.codec import MAX_BODY_BYTES, MalformedTranscript, decode_transcript
from shared_scoring.transcript.schema import Model, Transcript
from shared_scoring.transcript.truncation import fitted, shortening_notice
from shared_scoring.verdict import Accepted, Refusal
from shared_scoring.verify import verify


@dataclass(frozen=True)
class Imported:
    name: str  # in the runs folder
    body: bytes
    model: Model
    verdict: Accepted
    unknown_end: str | None  # why it has no final state
    shortened: str | None = None  # what to tell the user, if it was


def import_game(game: EvalatroGame, model_ids: Mapping[str, str], scrubber: Scrubber) -> Imported:
    """The same rows, ids and secrets always give the same bytes. Raises Skipped."""
    transcript = scrubber.transcript(transcript_of(game, model_ids))
    unknown_end = None
    try:
        transcript, verdict = _ended(transcript, game.run)
    except UnknownEnd as error:
        unknown_end, verdict = str(error), _judge(transcript)
    if (summed_up := with_summary(transcript, game.run, verdict)) != transcript:
        transcript, verdict = summed_up, _judge(summed_up)
    name = _name(str(game.run["gameId"]), verdict.seed)
    transcript, body = fitted(transcript)
    return Imported(name, body, transcript.model, verdict, unknown_end, shortening_notice(transcript))


def _ended(transcript: Transcript, run: Row) -> tuple[Transcript, Accepted]:
    """A state of our own making must never cost a game its place."""
    ended = replace(transcript, final_state=final_state(transcript, run), final_state_derived=True)
    try:
        verdict = _judge(ended)
    except Skipped:
        raise UnknownEnd("the state that the moves give does not fit the recorded ones") from None
    if verdict.difference and not _judge(transcript).difference:
        raise UnknownEnd("the state that the moves give differs from the replay")
    return ended, verdict


def _judge(transcript: Transcript) -> Accepted:
    """By way of its bytes, as a board will."""
    _, body = fitted(transcript)
    if len(body) > MAX_BODY_BYTES:
        raise Skipped(f"too large: over {MAX_BODY_BYTES // 2**20} MiB")
    try:
        verdict = verify(decode_transcript(body))
    except MalformedTranscript as error:
        raise Skipped(str(error)) from None
    if isinstance(verdict, Refusal):
        raise Skipped(f"refused by the checks: {refusal_detail(verdict.code, verdict.message)}")
    return verdict


def _name(game_id: str, seed: str) -> str:
    """It rests on nothing that a later import may change, and is never the name of a slot in the matrix."""
    return f"evalatro-{re.sub(r'[^A-Za-z0-9]', '', seed)[:40]}-{hashlib.sha256(game_id.encode()).hexdigest()[:16]}"
