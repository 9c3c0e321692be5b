"""A game's public form: the JSON texts from which every reply about the game is put together.

They are the redacted transcript, each move and state as the API gives it, and the outline for the game's page.
They are stored in rows of a bounded size, so a row holds a window of moves, or one chunk of a long text.
"""

import msgspec
from msgspec import Struct

from server.runs.public.timeline import Timeline, timeline_of
from server.runs.redaction import redact_json
from server.runs.transcripts import compress, decompress
from shared_scoring.transcript.codec import parse_transcript
from shared_scoring.version import VERSION

# Each release redacts anew. Raise the number when redaction or this format changes between releases.
EDITION = f"{VERSION}/2"
ROW_BYTES = 2**18


class Outline(Struct):
    """What a game's page needs of its transcript."""

    timeline: Timeline
    final_state_derived: bool


class StoredText(Struct, array_like=True):
    """Where one text is stored: the row of each of its chunks, and the chunk's index in that row."""

    size: int
    chunks: list[tuple[int, int]]


class Contents(Struct):
    """A public form's table of contents."""

    transcript: StoredText
    moves: list[StoredText]
    states: list[StoredText]  # the one before each move, then the last state or `null`
    outline: StoredText


def make_form(compressed: bytes) -> tuple[bytes, list[bytes]]:
    """Redact a stored transcript, and return its `Contents` as JSON and its compressed rows. This is slow."""
    body = redact_json(decompress(compressed))
    transcript, rows, encode = parse_transcript(body), _RowWriter(), msgspec.json.encode
    whole = rows.add(body)
    del body
    moves, states = [], []
    for move in transcript.moves:
        states.append(rows.add(encode(move.state)))
        moves.append(rows.add(encode(move)))
    states.append(rows.add(encode(transcript.last_state)))
    outline = rows.add(encode(Outline(timeline_of(transcript), transcript.final_state_derived)))
    rows.end_row()
    return encode(Contents(whole, moves, states, outline)), rows.compressed


def chunks_of(row: bytes) -> list[bytes]:
    """Decompress a stored row into its chunks."""
    return msgspec.msgpack.decode(decompress(row), type=list[bytes])


class _RowWriter:
    def __init__(self) -> None:
        self.compressed: list[bytes] = []
        self._chunks: list[bytes] = []
        self._room = ROW_BYTES

    def add(self, text: bytes) -> StoredText:
        stored = StoredText(len(text), [])
        for start in range(0, len(text), ROW_BYTES):
            chunk = text[start : start + ROW_BYTES]
            if len(chunk) > self._room:
                self.end_row()
            stored.chunks.append((len(self.compressed), len(self._chunks)))
            self._chunks.append(chunk)
            self._room -= len(chunk)
        return stored

    def end_row(self) -> None:
        self.compressed.append(compress(msgspec.msgpack.encode(self._chunks)))
        self._chunks, self._room = [], ROW_BYTES
