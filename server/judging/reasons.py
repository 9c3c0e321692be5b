"""A maintainer's reason as the public sees it. It is redacted like any text, but its links stay whole."""

import re
from collections.abc import Iterator

from server.judging.redaction import redact

# Brackets belong to a link only in pairs, and the punctuation after one belongs to the sentence.
_LINK = re.compile(
    r"""(?P<origin>https?://[a-z0-9.-]*[a-z0-9](?::\d+)?)
    (?P<rest>[/?\#](?:[^\s<>"`()\[\]\\\u200e-\u202e\u2066-\u2069]|\([^\s<>"()]*\)|\[[^\s<>"\[\]]*\])*(?<![.,;:!?']))?
    (?![\w@/%-]|[.:]\w)""",
    re.IGNORECASE | re.VERBOSE,
)


def shown_reason(reason: str) -> str:
    return "".join(text if is_link else redact(text) for text, is_link in pieces(reason))


def pieces(reason: str) -> Iterator[tuple[str, bool]]:
    """The text in order, and whether each piece is a link. One that holds a private host or a key is none."""
    done = 0
    for found in _LINK.finditer(reason):
        words = (found["rest"] or "").replace("/", " ")
        if redact(found["origin"]) == found["origin"] and redact(words) == words:
            yield reason[done : found.start()], False
            yield found[0], True
            done = found.end()
    yield reason[done:], False
