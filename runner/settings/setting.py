"""One value, where it came from, and its conversions. Any value may be a secret, so no error quotes one."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import httpx

Word = TypeVar("Word", bound=str)

_ON = ("true", "1", "yes", "on")
_OFF = ("false", "0", "no", "off")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


class SettingsError(Exception):
    """A setting or its file cannot be used. The message names the place and the cause."""


@dataclass(frozen=True)
class Setting:
    name: str
    value: object = field(repr=False)
    place: str  # "the environment", or a file and line

    @property
    def origin(self) -> str:
        return f"{self.name} in {self.place}"

    @property
    def is_blank(self) -> bool:
        return self.value is None or (isinstance(self.value, str) and not self.value.strip())

    def error(self, cause: str) -> SettingsError:
        return SettingsError(f"{self.origin}: {cause}")

    def as_text(self) -> str:
        if not isinstance(self.value, str):
            raise self.error("expected text in double quotes")
        return self.value.strip()

    def as_switch(self) -> bool:
        word = str(self.value).strip().lower()
        if word not in _ON + _OFF:
            raise self.error(f"the value is not recognised; use {', '.join(_ON)} or {', '.join(_OFF)}")
        return word in _ON

    def as_number(self, least: float = 0, most: float = 10**9) -> float:
        text = str(self.value).strip()
        if not _NUMBER.fullmatch(text):
            hint = "; write no commas, and a point before any decimals" if "," in text else ", in digits alone"
            raise self.error(f"expected a number{hint}")
        if not least <= float(text) <= most:
            raise self.error(f"expected a number from {least:,} to {most:,}")
        return float(text)

    def as_whole(self, least: int = 0, most: int = 10**9) -> int:
        number = self.as_number(least, most)
        # In much of the world 120.000 is not 120.
        if not number.is_integer() or re.search(r"\.[0-9]{3}$", str(self.value).strip()):
            raise self.error("expected a whole number, in digits alone")
        return int(number)

    def as_choice(self, choices: Iterable[Word], noun: str = "") -> Word:
        """In any case, and with or without the `noun` after it: `Red Deck` is RED."""
        known = {choice.lower(): choice for choice in choices}
        word = self.as_text().lower().removesuffix(noun).rstrip(" _")
        if word not in known:
            raise self.error(f"the value is not recognised; use one of {', '.join(known.values())}")
        return known[word]

    def as_path(self) -> Path:
        text = self.as_text()
        if any(character < " " for character in text):
            raise self.error(r"the path holds a control character; write each backslash as \\ or /")
        return Path(os.path.expanduser(text.strip('"')))  # noqa: PTH111 (this form never raises)

    def as_header(self) -> str:
        """Text that HTTP can carry. Its client would refuse any other, and quote it."""
        text = self.as_text()
        if not (text.isascii() and text.isprintable()):
            raise self.error("it holds a curly quote, a line break or another character that HTTP cannot send")
        return text

    def as_url(self) -> httpx.URL:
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
