"""Who sent a request, by the key in its headers."""

import hashlib
import re
from collections.abc import Mapping

from litestar.exceptions import NotAuthorizedException

from server.store.submitters import Submitter
from shared_scoring.protocol.replies import KEY_HEADER, KEY_PATTERN


def submitter_of(headers: Mapping[str, str]) -> Submitter:
    """Or raise a 401. Credentials of any other scheme are a proxy's business."""
    scheme, _, token = headers.get("authorization", "").strip().partition(" ")
    key = token.strip() if scheme.lower() == "bearer" else headers.get(KEY_HEADER.lower())
    if key is None:
        return Submitter()
    if not re.fullmatch(KEY_PATTERN, key):
        raise NotAuthorizedException(
            "the bearer token is malformed: expected 32 to 256 characters of base64, base64url or hex; "
            "send none to submit anonymously",
            headers={"WWW-Authenticate": 'Bearer error="invalid_token"'},
        )
    return Submitter(hashlib.sha256(key.encode()).digest())
