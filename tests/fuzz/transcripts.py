"""Fuzz unpacking, decoding, verifying and redaction with atheris.

    uv venv /tmp/fuzz && uv pip install --python /tmp/fuzz/bin/python -e . atheris schemathesis
    FUZZ=bytes /tmp/fuzz/bin/python -m tests.fuzz.transcripts -max_total_time=60 -timeout=10 -len_control=0 -max_len=256

Every input must get a verdict or a named refusal, and an accepted run's redacted download must earn the same score.

FUZZ=bytes mutates bodies as bytes. FUZZ=structure reads its input as edits to a sound game.
"""

import contextlib
import json
import os
import sys

import atheris

with atheris.instrument_imports(include=["shared_scoring", "server"]):
    from server.runs.intake import VerifiedRun, judge
    from server.runs.redaction import redact_json
    from shared_scoring.transcript.codec import MalformedTranscript, decode_transcript
    from shared_scoring.transcript.compression import BadCompression, compress, compression_of, decompress
    from shared_scoring.verify import verify
    from tests.games import honest_body, long_body

ODD = [None, True, False, 0, -1, 1, 2**31, 2**53, -(2**53), 10**30, 0.5, 1e308, -1e308, 5e-324, "", "?", "\0", "\ud83d"]
ODD += [[], {}, [0, 0], [[0]], list(range(60)), "http://10.0.0.7:1234/v1", "sk-" + "A1" * 12, "::1", "x" * 200]
SNIPPETS = [b"\\", b'"', b"\\ud83d", b"\\udc00", b"\\u00", b"\xff", b"\n", b"[", b"{", b"http://", b"::1", b".lan"]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def shortened(body, count):
    return body | {"moves": body["moves"][:count], "finalState": body["moves"][count]["state"]}


GAMES = [json.dumps(body) for body in (honest_body(), shortened(long_body("BENCH01"), 16))]
SMALL = json.dumps(shortened(honest_body(), 1) | {"unknown": {"a": ["text", 1]}}).encode()


def check(body):
    with contextlib.suppress(MalformedTranscript):
        judged = judge(body, ())
        if not isinstance(judged, VerifiedRun):
            judged.message.encode()
            return
        assert "\\x00" not in repr(judged.run), "PostgreSQL would refuse the row"
        try:
            shown = verify(decode_transcript(redact_json(body)))
        except MalformedTranscript as error:
            raise AssertionError("the download is malformed") from error
        assert shown.score == judged.verdict.score


def fuzz_bytes(data):
    """The input as a body, then spliced into a sound one, plain and packed."""
    source = atheris.FuzzedDataProvider(data)
    base = source.PickValueInList([b"", SMALL, SMALL, SMALL, compress(SMALL, "gzip"), compress(SMALL, "zstd")])
    place = len(base) - source.ConsumeIntInRange(0, source.PickValueInList([min(30, len(base)), len(base)]))
    splice = source.PickValueInList([b"", *SNIPPETS]) + source.ConsumeBytes(source.ConsumeIntInRange(0, 200))
    body = base[:place] + splice + base[place + source.ConsumeIntInRange(0, 4) :]
    with contextlib.suppress(BadCompression):
        check(decompress(body, compression) if (compression := compression_of(body)) else body)


def fuzz_structure(data):
    source = atheris.FuzzedDataProvider(data)
    body = json.loads(source.PickValueInList(GAMES))
    for _ in range(source.ConsumeIntInRange(1, 4)):
        move = source.PickValueInList(MOVES)
        found = list(places(body["moves"][move % len(body["moves"])])) if move >= 0 else []
        found = found or [(body[part], key) for part in ("model", "config", "runRecord") for key in body[part]]
        holder, key = source.PickValueInList(found)
        match source.ConsumeIntInRange(0, 5):
            case 0:
                del holder[key]
            case 1:
                other, name = source.PickValueInList(found)
                holder[key] = json.loads(json.dumps(other[name]))
            case 2 if isinstance(holder[key], int | float):
                holder[key] += source.ConsumeIntInRange(-9, 9)
            case 3 if isinstance(holder[key], str):
                holder[key] = source.ConsumeUnicode(20)
            case _:
                holder[key] = json.loads(json.dumps(source.PickValueInList(ODD)))
    check(json.dumps(body).encode())


MOVES = list(range(-3, 16))

if __name__ == "__main__":
    atheris.Setup(sys.argv, {"bytes": fuzz_bytes, "structure": fuzz_structure}[os.environ["FUZZ"]])
    atheris.Fuzz()
