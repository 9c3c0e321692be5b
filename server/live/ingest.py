"""From the body of `POST /ingest` to events that are fit to store."""

import json
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct

from server.live.store import NewEvent
from server.runs.redaction import redact, redact_field
from shared_scoring.protocol.live_events import LiveEvent
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.limits import broken_limit

MAX_BODY_BYTES = 16 * 2**20
MAX_EVENT_BYTES = 256 * 2**10
MAX_EVENTS = 500
MAX_REASONING = 16_000

_CACHED = 300  # states repeat their short strings in every event
_redact_short = lru_cache(maxsize=4_096)(redact)


class BadEvents(ValueError):
    """The body is not valid events. The message names the event and the cause."""


class Ingested(Struct):
    ok: bool
    count: int


def read_events(body: bytes) -> list[NewEvent]:
    """Parse one event or a list, all or none. It uses Python's own parser, which keeps lone surrogates."""
    if limit := broken_limit(body):
        raise BadEvents(f"not an event: {limit}")
    try:
        sent = json.loads(body)
    except ValueError as error:
        raise BadEvents(f"not JSON: {error}") from None
    except RecursionError:
        raise BadEvents("not an event: its JSON is nested too deeply") from None
    events = sent if isinstance(sent, list) else [sent]
    if len(events) > MAX_EVENTS:
        raise BadEvents(f"expected at most {MAX_EVENTS} events in a list, seen {len(events)}")
    return [_read(event, place) for place, event in enumerate(events)]


def for_viewers(event: dict[str, Any]) -> dict[str, Any]:
    """Reduce a well-formed event to what the public may see. Every event passes through here before it is stored."""
    event = dict(_redacted(event))
    reasoning = event.get("reasoning")
    if isinstance(reasoning, str) and len(reasoning) > MAX_REASONING:
        return event | {"reasoning": reasoning[:MAX_REASONING] + "\N{HORIZONTAL ELLIPSIS}"}
    return event


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            _redacted(key): _redacted(redact_field(key, item) if isinstance(item, str) else item)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    if isinstance(value, str):
        return _redact_short(value) if len(value) <= _CACHED else redact(value)
    return value


def _read(event: Any, place: int) -> NewEvent:
    try:
        msgspec.convert(event, LiveEvent)
        shown = for_viewers(event)
        body = json.dumps(shown, separators=(",", ":"), allow_nan=False)
    except (msgspec.ValidationError, ValueError, RecursionError) as error:
        raise BadEvents(f"event {place} is not valid: {_plain(str(error)[:300])}") from None
    if len(body) > MAX_EVENT_BYTES:
        raise BadEvents(f"event {place} is larger than {MAX_EVENT_BYTES // 2**10} KiB")
    result = (_plain(event["seed"]), _plain(event["outcome"])) if event["type"] == "result" else ()
    return NewEvent(_plain(shown["gameId"]), body, *result)


def _plain(text: str) -> str:
    return printable(text.encode(errors="backslashreplace").decode())
