"""The syntax of `.env`."""

import io
import re

from dotenv.parser import Binding, parse_stream

from runner.settings.setting import Setting, SettingsError

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_ASSIGNMENT_INSIDE = re.compile(r"\n\s*(export\s+)?[A-Z_][A-Z0-9_]*\s*=\s*[^=\s]")

# python-dotenv reads "C:\new" as holding a newline, so it is never shown a backslash. Decoded text holds no NUL.
_BACKSLASH = "\0"


def parse_env_file(text: str, file: str) -> dict[str, Setting]:
    """The file's variables, taken literally: no escapes and no `${...}`. Of two with one name, the later wins."""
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
    """A binding starts with the blank lines above it."""
    text = binding.original.string
    return binding.original.line + text.count("\n", 0, len(text) - len(text.lstrip()))
