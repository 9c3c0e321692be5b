"""The form in which handles and model ids are compared, so that a look-alike is no new name."""

import hashlib
import re
import unicodedata

ENTRY_ID = re.compile("[0-9a-f]{20}")  # a run's id is longer

# A ligature can unfold into 18 letters, and PostgreSQL indexes no more than 2,700 bytes.
_LONGEST_KEY = 400
_PSEUDONYM_DIGITS = 12
# Unicode's default ignorable code points that are not format characters, and the blank Braille pattern.
_INVISIBLE = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufff8\U000e0000-\U000e0fff]"
)


def folded(name: str) -> str:
    """Return the name without case, variant forms, format characters or spare spaces.

    Boards store handles in this form, so it must not change.
    """
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold()).casefold()
    visible = "".join(character for character in plain if unicodedata.category(character) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).split())


def row_name(name: str) -> str:
    """Return a model id or an effort in the form that keys a row."""
    return folded(_INVISIBLE.sub("", name))[:_LONGEST_KEY].rstrip()


def model_key(model_id: str) -> str:
    """Return a model id in the form that keys a row. It is never blank, since links need something to name."""
    return row_name(model_id) or "unnamed"


def name_in_row(name: str, own_model_id: str, model_id: str) -> str:
    """Return what a run calls its row. A run that was merged into another model bears only the alias's name."""
    return name if model_key(own_model_id) == model_key(model_id) else model_id


def pseudonym_of(key_hash: bytes | None) -> str:
    """Return a submitter's public name, from the SHA-256 of its key. Without a key it is `anonymous`."""
    return hashlib.sha256(key_hash).hexdigest()[:_PSEUDONYM_DIGITS] if key_hash else "anonymous"
