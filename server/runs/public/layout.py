"""A game's public form: one text, cut into pieces, from which every reply about the game can be copied.

It holds the redacted transcript, the moves as the API gives them, the last state, and the outline for the page.
"""

import msgspec
from msgspec import Struct

from server.runs.public.timeline import Timeline, landmarks_of
from server.runs.redaction import redact_json
from server.runs.transcripts import pack, unpack
from shared_scoring.transcript.codec import parse_transcript
from shared_scoring.version import VERSION

# Each release redacts anew. Raise the number when redaction or this layout changes between releases.
EDITION = f"{VERSION}/1"
PIECE_BYTES = 2**18

ByteSpan = tuple[int, int]


class Outline(Struct):
    timeline: Timeline
    final_state_derived: bool


class Layout(Struct):
    transcript: ByteSpan
    moves: list[ByteSpan]  # with a comma between each and the next
    states: list[ByteSpan]  # the one within each move, then the last state or `null`
    outline: ByteSpan

    def window(self, start: int, end: int) -> ByteSpan:
        moves = self.moves[start:end]
        return (moves[0][0], moves[-1][1]) if moves else (0, 0)


def lay_out(packed: bytes) -> tuple[bytes, list[bytes]]:
    """From a stored transcript to its `Layout` as JSON, and its packed pieces. This is slow."""
    body = redact_json(unpack(packed))
    transcript = parse_transcript(body)
    pieces: list[bytes] = []
    rest = bytearray()

    def write(part: bytes) -> ByteSpan:
        start = len(pieces) * PIECE_BYTES + len(rest)
        for place in range(0, len(part), PIECE_BYTES):
            rest.extend(part[place : place + PIECE_BYTES])
            if len(rest) >= PIECE_BYTES:
                pieces.append(pack(bytes(rest[:PIECE_BYTES])))
                del rest[:PIECE_BYTES]
        return start, start + len(part)

    whole = write(body)
    del body
    moves, states = [], []
    for move in transcript.moves:
        text, state = msgspec.json.encode(move), msgspec.json.encode(move.state)
        moves.append(write(text))
        write(b",")
        start = moves[-1][0] + text.index(b'"state":') + len(b'"state":')  # Only numbers come before it.
        states.append((start, start + len(state)))
    states.append(write(msgspec.json.encode(transcript.last_state)))
    outline = write(msgspec.json.encode(Outline(landmarks_of(transcript), transcript.final_state_derived)))
    return msgspec.json.encode(Layout(whole, moves, states, outline)), [*pieces, pack(bytes(rest))]
