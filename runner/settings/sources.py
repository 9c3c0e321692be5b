"""Read the three places that settings come from: the environment over `.env` over `balatro.config.json`.

`.env` is taken literally. The config is JSON as people edit it, with comments, trailing commas and pasted paths.
"""

import io
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from dotenv.parser import Binding, parse_stream

from runner.setting import Declaration, Setting, SettingsError, declarations_of
from shared_scoring.text.encoding import UnreadableText, decode_text

ENV_FILE = ".env"
CONFIG_FILE = "balatro.config.json"
CONFIG_PATH = Declaration("BALATRO_CONFIG", None, Setting.as_text, "place")

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_ASSIGNMENT_INSIDE = re.compile(r"\n\s*(export\s+)?[A-Z_][A-Z0-9_]*\s*=\s*[^=\s]")

# python-dotenv reads "C:\new" as holding a newline, so it is never shown a backslash. Decoded text holds no NUL.
_BACKSLASH = "\0"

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


@dataclass(frozen=True, repr=False)
class Sources:
    """The settings of the three places, by name and not yet parsed."""

    environment: Mapping[str, Setting]
    env_file: Mapping[str, Setting]
    config: Mapping[str, Setting]

    def layers(self) -> tuple["Sources", ...]:
        """Return each place by itself, the strongest first."""
        return Sources(self.environment, {}, {}), Sources({}, self.env_file, {}), Sources({}, {}, self.config)

    def find(self, variable: str | None, config_key: str | None = None) -> Setting | None:
        """Return the winning setting of these names. A blank one counts as unset."""
        candidates = [
            self.environment.get(variable) if variable else None,
            _in_file(self.env_file, variable),
            _in_file(self.config, config_key),
        ]
        return next((setting for setting in candidates if setting and not setting.is_blank), None)

    def lookup(self, declared: Declaration) -> Setting | None:
        """Return the winning setting among all the names of a declaration."""
        found = (layer.find(declared.variable, declared.key) or layer.find(declared.alias) for layer in self.layers())
        return next(filter(None, found), None)

    def value(self, declared: Declaration) -> Any:
        """Return a setting's parsed value, or None if it is unset."""
        setting = self.lookup(declared)
        return declared.parse(setting) if setting else None

    def values(self, group: type) -> dict[str, Any]:
        """Return the parsed values of a dataclass's settings, by field. Those that are unset are left out."""
        declared = declarations_of(group)
        return {name: each.parse(setting) for name, each in declared.items() if (setting := self.lookup(each))}


def load_sources(environ: Mapping[str, str] = os.environ, folder: Path = Path()) -> Sources:
    """Read the files in `folder`. Nothing is copied into the process's environment, where children would see it."""
    environment = environment_of(environ)
    env_path = folder / ENV_FILE
    # A folder called `.env` is somebody's virtual environment.
    env_file = {} if os.path.isdir(env_path) else _parse_env_file(_read(env_path), str(env_path))  # noqa: PTH112
    config_path = folder / CONFIG_FILE
    if moved := Sources(environment, env_file, {}).lookup(CONFIG_PATH):
        config_path = folder / os.path.expanduser(moved.as_text())  # noqa: PTH111 (this form never raises)
        if not os.path.isfile(config_path):  # noqa: PTH113 (nor does this)
            raise moved.error(f"there is no file {config_path}")
    return Sources(environment, env_file, _parse_config_file(_read(config_path), str(config_path)))


def environment_of(environ: Mapping[str, str]) -> dict[str, Setting]:
    """Return an environment's variables as settings."""
    return {name: Setting(name, value, "the environment") for name, value in environ.items()}


def _in_file(settings: Mapping[str, Setting], name: str | None) -> Setting | None:
    """Find a file's setting in any case, so that `submit=false` is never passed over in silence."""
    if name is None:
        return None
    return settings.get(name) or {key.strip().lower(): setting for key, setting in settings.items()}.get(name.lower())


def _read(path: Path) -> str:
    try:
        return decode_text(path.read_bytes())
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SettingsError(f"{path}: cannot be read: {error.strerror}") from None
    except UnreadableText as error:
        raise SettingsError(f"{path}, {error}") from None


def _parse_env_file(text: str, file: str) -> dict[str, Setting]:
    """Parse the file's variables literally: no escapes and no `${...}`. Of two with one name, the later wins."""
    settings = {}
    for binding in parse_stream(io.StringIO(text.replace("\\", _BACKSLASH))):
        if binding.key is None and not binding.error:
            continue
        place = f"{file}, line {_line_of(binding)}"
        if binding.key is None or binding.value is None or not _NAME.fullmatch(binding.key):
            raise SettingsError(f"{place}: expected NAME=value, with any quotes closed, or a comment after #")
        if _ASSIGNMENT_INSIDE.search(binding.value):
            raise SettingsError(f"{place}: a quote is not closed, and swallows the settings below it")
        settings[binding.key] = Setting(binding.key, binding.value.replace(_BACKSLASH, "\\"), place)
    return settings


def _line_of(binding: Binding) -> int:
    """Return a binding's line number. Its text starts with the blank lines above it."""
    text = binding.original.string
    return binding.original.line + text.count("\n", 0, len(text) - len(text.lstrip()))


def _parse_config_file(text: str, file: str) -> dict[str, Setting]:
    """Parse the file into its top-level keys. Keys that start with `_` are comments, at any depth."""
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
