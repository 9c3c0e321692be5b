"""One value, where it came from, and its conversions. Any value may be a secret, so no error quotes one."""

from dataclasses import dataclass, field

import httpx

_ON = ("true", "1", "yes", "on")
_OFF = ("false", "0", "no", "off")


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
