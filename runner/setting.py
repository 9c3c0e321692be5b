"""Declare a setting, and convert the value that a user gave it.

A setting is one field of a dataclass, annotated with a `Declaration`; the field's default is the setting's. Reading,
the warnings about unknown keys, the scrubber's secrets and a model's requests all follow from the declarations, which
are in `ModelSpec`, `GameSpec` and `runner.settings.general`. Any value may be a secret, so no error quotes one.
"""

import json
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

import httpx
import msgspec

Word = TypeVar("Word", bound=str)

_ON = ("true", "1", "yes", "on")
_OFF = ("false", "0", "no", "off")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_DEEPEST = 32

Secrecy = Literal[
    "public",  # sent with every run, or a mere switch or number
    "place",  # messages must be able to name it; a home folder within it is still hidden
    "board_url",  # likewise, but for a password within it
    "base_url",  # only a public host is shown
    "private",  # hidden if `.env` holds it, as is every variable there that is not declared
    "key",  # hidden wherever it is set, and so are its parts
    "headers",  # every value in it is hidden
    "body",  # every text in it is hidden
]


class SettingsError(Exception):
    """Raised when a setting or its file cannot be used. The message names the place and the cause."""


@dataclass(frozen=True)
class Setting:
    """A value as the user wrote it, and where. Each `as_` method converts it or raises SettingsError."""

    name: str
    value: object = field(repr=False)
    place: str  # "the environment", or a file and line

    @property
    def origin(self) -> str:
        """Return the setting's name and place, for messages."""
        return f"{self.name} in {self.place}"

    @property
    def is_blank(self) -> bool:
        return self.value is None or (isinstance(self.value, str) and not self.value.strip())

    def error(self, cause: str) -> SettingsError:
        """Return an error that names this setting and never quotes its value."""
        return SettingsError(f"{self.origin}: {cause}")

    def as_text(self) -> str:
        if not isinstance(self.value, str):
            raise self.error("expected text in double quotes")
        return self.value.strip()

    def as_switch(self) -> bool:
        """Return whether the value is true, 1, yes or on. A word that means neither on nor off is an error."""
        word = str(self.value).strip().lower()
        if word not in _ON + _OFF:
            raise self.error(f"the value is not recognised; use {', '.join(_ON)} or {', '.join(_OFF)}")
        return word in _ON

    def as_number(self, least: float = 0, most: float = 10**9) -> float:
        """Return a number within the bounds. Commas are refused, since their meaning differs by country."""
        text = str(self.value).strip()
        if not _NUMBER.fullmatch(text):
            hint = "; write no commas, and a point before any decimals" if "," in text else ", in digits alone"
            raise self.error(f"expected a number{hint}")
        if not least <= float(text) <= most:
            raise self.error(f"expected a number from {least:,} to {most:,}")
        return float(text)

    def as_whole(self, least: int = 0, most: int = 10**9) -> int:
        """Return a whole number within the bounds."""
        number = self.as_number(least, most)
        # In much of the world 120.000 is not 120.
        if not number.is_integer() or re.search(r"\.[0-9]{3}$", str(self.value).strip()):
            raise self.error("expected a whole number, in digits alone")
        return int(number)

    def as_choice(self, choices: Iterable[Word], noun: str = "") -> Word:
        """Return the choice that the value names, in any case and with or without `noun`: `Red Deck` is RED."""
        known = {choice.lower(): choice for choice in choices}
        word = self.as_text().lower().removesuffix(noun).rstrip(" _")
        if word not in known:
            raise self.error(f"the value is not recognised; use one of {', '.join(known.values())}")
        return known[word]

    def as_path(self) -> Path:
        """Return a path, with `~` expanded and any quotes around it removed."""
        text = self.as_text()
        if any(character < " " for character in text):
            raise self.error(r"the path holds a control character; write each backslash as \\ or /")
        return Path(os.path.expanduser(text.strip('"')))  # noqa: PTH111 (this form never raises)

    def as_header(self) -> str:
        """Return text that HTTP can carry. Its client would refuse any other, and quote it."""
        text = self.as_text()
        if not (text.isascii() and text.isprintable()):
            raise self.error("it holds a curly quote, a line break or another character that HTTP cannot send")
        return text

    def as_url(self) -> httpx.URL:
        """Return an http or https address that a socket can be opened to."""
        text = self.as_text()
        if not text.lower().startswith(("http://", "https://")):
            raise self.error("the address must start with http:// or https://")
        if any(character.isspace() for character in text):
            raise self.error("the address holds a space")
        try:
            url = httpx.URL(text)
            url.raw_host.decode().encode("idna")  # as the socket will; it refuses an empty or overlong label
            has_host = bool(url.host)
        except (httpx.InvalidURL, ValueError):
            raise self.error("the address has a bad host or port") from None
        if not has_host or (url.port is not None and not 0 < url.port < 2**16):
            raise self.error("the address has a bad host or port")
        if b"@" in url.raw_path.partition(b"?")[0].replace(b"/@", b"") or "@" in url.fragment:
            raise self.error("the address has a stray @; write /, ? and # in a password as %2F, %3F and %23")
        return url

    def as_base_url(self) -> str:
        """Return a provider's address without a trailing slash or the path of either API."""
        address, mark, query = str(self.as_url().copy_with(fragment=None)).partition("?")
        address = address.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")
        return address.rstrip("/") + mark + query

    def as_label(self, longest: int) -> str:
        """Return one line of visible text, fit to be shown on a board."""
        text = self.as_text()
        if len(text) > longest:
            raise self.error(f"it is longer than {longest} characters")
        if not text.isprintable() or re.search("[\u2018\u201c]", text[0]):
            raise self.error("it holds a curly quote, a line break or an invisible character")
        return text

    def as_headers(self) -> dict[str, str]:
        """Return an object of HTTP headers. An error gives a header's number, since its name may be a secret too."""
        if not isinstance(self.value, dict):
            raise self.error("expected an object of header names and values, in braces")
        headers = {}
        for number, (name, value) in enumerate(self.value.items(), 1):
            text = str(value) if type(value) in (int, float) else value
            header = Setting(f"header {number} of {self.name}", text, self.place)
            if not _HEADER_NAME.fullmatch(name.strip()):
                raise header.error("its name holds a space, a colon or another character that HTTP cannot send")
            headers[name.strip()] = header.as_header()
        return headers

    def as_object(self) -> dict[str, Any]:
        """Return a JSON object that can be sent again. A variable holds it as text."""
        try:
            body = msgspec.json.decode(self.value) if isinstance(self.value, str) else self.value
            json.dumps(body, allow_nan=False, ensure_ascii=False).encode()
        except msgspec.DecodeError as error:
            raise self.error(f"{error}; write one JSON object, with straight double quotes inside it") from None
        except (ValueError, RecursionError):
            raise self.error("it holds a number or a character that JSON cannot carry") from None
        if not isinstance(body, dict):
            raise self.error("expected a JSON object, in braces")
        if _is_deeper(body, _DEEPEST):
            raise self.error(f"it is nested more than {_DEEPEST} deep")
        return body


@dataclass(frozen=True)
class Declaration:
    """All that the runner knows of a setting, besides its default."""

    variable: str | None
    key: str | None  # in the config file; a model's is in its preset
    parse: Callable[[Setting], Any]
    secrecy: Secrecy = "private"
    _: KW_ONLY
    alias: str | None = None  # another variable, which yields to the first in the same place
    request: tuple[str, ...] = ()  # its names in a model's request, which an extra body may therefore not set
    # A sampling setting is sent under the first of those names, and recorded in the field of `ModelSettings` that has
    # its own field's name. It is part of the setup, or else it names an entry of its own and is never left out.
    sampling: Literal["setup", "entry"] | None = None


def declarations_of(group: type) -> dict[str, Declaration]:
    """Return the declarations of a dataclass, by field."""
    hints = group.__annotations__
    return {name: hint.__metadata__[0] for name, hint in hints.items() if hasattr(hint, "__metadata__")}


def whole(least: int = 0, most: int = 10**9) -> Callable[[Setting], int]:
    """Return a parser of whole numbers within these bounds."""
    return lambda setting: setting.as_whole(least, most)


def number(least: float = 0, most: float = 10**9) -> Callable[[Setting], float]:
    """Return a parser of numbers within these bounds."""
    return lambda setting: setting.as_number(least, most)


def choice(choices: Iterable[Word]) -> Callable[[Setting], Word]:
    """Return a parser of one of these words."""
    return lambda setting: setting.as_choice(choices)


def milliseconds(least: int = 0) -> Callable[[Setting], float]:
    """Return a parser of whole milliseconds, which gives seconds."""
    return lambda setting: setting.as_whole(least) / 1_000


def _is_deeper(value: object, levels: int) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(not levels or _is_deeper(part, levels - 1) for part in parts)
