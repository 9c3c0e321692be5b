"""The syntax of `balatro.config.json`: JSON as people edit it."""

import json
import re
from functools import partial

from runner.settings.setting import Setting, SettingsError

_STRING = r'"(?:\\.|[^"\\\n])*"'
_RAW_WINDOWS_PATH = r'"[A-Za-z]:\\(?![\\/])[^"\n]*"'
_PATH_OR_COMMENT = re.compile(rf"(?P<path>{_RAW_WINDOWS_PATH})|{_STRING}|(?P<comment>//[^\n]*|/\*[\s\S]*?\*/)")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_KEY_OR_BRACKET = re.compile(rf"(?P<string>{_STRING})(?P<colon>\s*:)?|(?P<open>[{{\[])|(?P<close>[}}\]])")

# By the character at which the JSON broke.
_HINTS = {
    "\\": r"write each backslash as \\ or /",
    "`": "remove the Markdown fence",
    "'": "use double quotes",
    "\N{LEFT DOUBLE QUOTATION MARK}": "use straight quotes",
    "\N{NO-BREAK SPACE}": "replace the no-break space with a plain one",
}


def parse_config_file(text: str, file: str) -> dict[str, Setting]:
    """The file's top-level keys. Keys that start with `_` are comments, at any depth."""
    if not text.strip():
        return {}
    text = _strict_json(text)
    try:
        document = json.loads(text, object_pairs_hook=partial(_object, file))
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        hint = _HINTS.get(text[error.pos : error.pos + 1])
        raise SettingsError(f"{file}, line {error.lineno}: not JSON: {cause}{f'; {hint}' if hint else ''}") from None
    except (RecursionError, ValueError):
        raise SettingsError(f"{file}: its JSON is nested too deeply, or holds too long a number") from None
    if not isinstance(document, dict):
        raise SettingsError(f"{file}, line 1: expected one object, in braces")
    lines = _key_lines(text)
    return {key: Setting(key, value, f"{file}, line {lines[key]}") for key, value in document.items()}


def _strict_json(text: str) -> str:
    """Blank out comments and trailing commas, and escape pasted Windows paths. Lines keep their numbers."""

    def mend(found: re.Match[str]) -> str:
        if found["path"]:
            return json.dumps(found[0][1:-1].replace("\\\\", "\\"))
        return re.sub(r"[^\n]", " ", found[0]) if found["comment"] else found[0]

    return _TRAILING_COMMA.sub(lambda found: found[1] or " ", _PATH_OR_COMMENT.sub(mend, text))


def _object(file: str, pairs: list[tuple[str, object]]) -> dict[str, object]:
    members: dict[str, object] = {}
    for key, value in pairs:
        if not key.startswith("_") and members.setdefault(key, value) is not value and members[key] != value:
            raise SettingsError(f"{file}: the key {key!r} is set twice, to different values")
    return members


def _key_lines(text: str) -> dict[str, int]:
    lines, depth = {}, 0
    for token in _KEY_OR_BRACKET.finditer(text):
        depth += bool(token["open"]) - bool(token["close"])
        if token["colon"] and depth == 1:
            lines[json.loads(token["string"])] = text.count("\n", 0, token.start()) + 1
    return lines
