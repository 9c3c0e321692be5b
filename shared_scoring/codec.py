"""Bytes to transcripts and back."""

import re

import msgspec

from shared_scoring.text_encoding import encoding_of
from shared_scoring.transcript import Transcript

# Far above any real game: 5,000 moves with 8 KB of state each, or 1,500 that also hold 32 KB of reasoning.
MAX_BODY_BYTES = 64 * 2**20

_DECODER = msgspec.json.Decoder(Transcript)
_ENCODER = msgspec.json.Encoder()

# An escaped backslash or a whole surrogate pair, both kept; or else half a pair.
_SURROGATE = re.compile(rb"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F][0-9a-fA-F]{2}")


class MalformedTranscript(ValueError):
    """The bytes are not a transcript. The message names the cause."""


def readable_json(body: bytes) -> bytes:
    """The same document as plain UTF-8, with U+FFFD for each half of a surrogate pair that stands alone.

    Models emit such halves, and JavaScript makes them when it cuts a string, so they must not cost a run.
    """
    body = body.decode(encoding_of(body), "replace").encode()
    return _SURROGATE.sub(lambda found: found[1] or rb"\ufffd", body)


def decode_transcript(body: bytes) -> Transcript:
    """Parse a submission, or raise MalformedTranscript."""
    try:
        try:
            return _DECODER.decode(body)
        except msgspec.ValidationError:
            raise
        except (msgspec.DecodeError, UnicodeError):
            return _DECODER.decode(readable_json(body))
    except msgspec.ValidationError as error:
        raise MalformedTranscript(f"not a transcript: {printable(str(error))[:300]}") from None
    except msgspec.DecodeError as error:
        raise MalformedTranscript(f"not JSON: {error}" if body.strip() else "not JSON: it is empty") from None
    except RecursionError:
        raise MalformedTranscript("not a transcript: its JSON is nested too deeply") from None


def encode_transcript(transcript: Transcript) -> bytes:
    return _ENCODER.encode(transcript)


def printable(text: str) -> str:
    """A stranger's short text with U+FFFD for control characters, so that it is safe to store and to print."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", text)
