"""Who sent a request: the owner of a key, or the one anonymous submitter."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from litestar.exceptions import NotAuthorizedException

from shared_scoring.reply import KEY_HEADER, KEY_PATTERN

ANONYMOUS_ID = 0

_PSEUDONYM_DIGITS = 12


class Sender(NamedTuple):
    key_hash: bytes | None = None

    @property
    def pseudonym(self) -> str:
        """It follows from the key, so a sender can be told it before anything of theirs is stored."""
        return hashlib.sha256(self.key_hash).hexdigest()[:_PSEUDONYM_DIGITS] if self.key_hash else "anonymous"


def sender_of(headers: Mapping[str, str]) -> Sender:
    """Or raise a 401. Credentials of any other scheme are a proxy's business."""
    scheme, _, token = headers.get("authorization", "").strip().partition(" ")
    key = token.strip() if scheme.lower() == "bearer" else headers.get(KEY_HEADER.lower())
    if key is None:
        return Sender()
    if not re.fullmatch(KEY_PATTERN, key):
        raise NotAuthorizedException(
            "the bearer token is malformed: expected 32 to 256 characters of base64, base64url or hex; "
            "send none to submit anonymously",
            headers={"WWW-Authenticate": 'Bearer error="invalid_token"'},
        )
    return Sender(hashlib.sha256(key.encode()).digest())


def folded_handle(handle: str | None) -> str | None:
    """The form in which handles are compared: without case, variant forms, invisible characters or spare spaces."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", handle or "").casefold()).casefold()
    visible = "".join(character for character in folded if unicodedata.category(character) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).split()) or None
