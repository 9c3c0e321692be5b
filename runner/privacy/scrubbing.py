"""Which texts are secrets, and putting `[hidden]` in their place."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import quote, unquote

import httpx
import msgspec
from msgspec.structs import replace

from runner.faults import RunnerFault
from runner.network import is_loopback
from runner.players.llm.endpoint import public_host
from runner.players.player import ModelSpec
from runner.privacy.decoding import DecodingSearch, Span, readings
from runner.settings import Sources
from runner.settings.secrets import Secrets, secrets_of
from shared_scoring import phases
from shared_scoring.actions import ACTIONS, PEEK
from shared_scoring.referee.journal import Began, Decided, JournalEntry, Moved
from shared_scoring.text.secrets import ANY_HOME, HIDDEN, LOCAL, PATH_START, SLASH, find_keys, hide_keys
from shared_scoring.transcript.limits import MAX_DEPTH
from shared_scoring.transcript.provider_info import reworded
from shared_scoring.transcript.schema import Model, ModelSettings, RunRecord, Transcript

Part = TypeVar("Part", bound=msgspec.Struct)

_LONG = 16  # From this length a secret is hidden even inside a longer word.
_PIECE = 12  # This much of a long key gives it away.
_CACHED = 300  # States repeat their short strings on every move.
_DEEPEST = MAX_DEPTH // 2  # so that a model's arguments never put its run past the board's limit

_VOCABULARY = " ".join(
    [
        *ACTIONS,
        *(argument.name for action in ACTIONS.values() for argument in action.arguments),
        *(PEEK, "notes", "reasoning", "no_tool_call", "parse_error", "application/json", "localhost 127.0.0.1"),
        *sorted(phases.RESTING),
    ]
).lower()
_PLACEHOLDER = re.compile(r"(no|not|none|dummy|any|api|lm)[-_ ]?(key|needed|required|used|set|studio)", re.IGNORECASE)
_WORD = r"(?:[A-Za-z][a-z]*|[A-Z]+)"

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_PASSWORD_IN_URL = re.compile(r"(://)[^\s/:@]*:[^\s/@]+(?=@)")
_MASK = re.compile(r"\*{2,}|\.{3,}|…|•{2,}")
_MASKED = re.compile(rf"(?<![\w-])([\w-]*+)(?:{_MASK.pattern})([\w-]*)")
_TOKEN = re.compile(rf"[\w+/-]{{{_PIECE},}}", re.ASCII)

_FIRST_WITHOUT_RAW_ERRORS = (0, 6)
_RELEASE = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})")
_STATUS = re.compile(r"\b(?:HTTP|error|status) ([45][0-9]{2})\b", re.IGNORECASE)


class Scrubber:
    """Hides one user's secrets, anything that looks like a key, and home folders, however they are encoded."""

    def __init__(self, secrets: Secrets, homes: set[str]) -> None:
        keys = {re.sub(r"^(Bearer|Basic|Token) +", "", key) for key in secrets.keys}
        values = set(secrets.values)
        addresses: set[str] = set()
        for url in secrets.base_urls | secrets.board_urls:
            keys.update(_credentials(url))
        for url in secrets.base_urls:
            addresses.update(_private_parts(url))
        published = "\n".join(secrets.published)
        self._keys = {key for key in keys if not _is_ordinary(key, shortest=6) and key not in published}
        values = {value for value in values if not _is_ordinary(value, shortest=8) and value not in published}
        forms = {form for secret in self._keys | values | addresses for form in _forms(secret)}
        self._literals = [(form, _literal(form)) for form in forms]
        self._pieces = {piece for key in self._keys if len(key) >= _LONG for piece in _pieces(key)}
        self._pieces = {piece for piece in self._pieces if not _is_ordinary(piece, shortest=0, longest_word=_PIECE)}
        self._piece_bytes = [_bytes(piece) for piece in self._pieces if piece.isascii() and " " not in piece]
        self._decoding = DecodingSearch(self._search, b"".join(forms))
        self._weak_keys = _announced(keys - self._keys - {""})
        self._own_homes = homes
        self._homes = re.compile("|".join([*filter(None, map(_home, sorted(homes))), ANY_HOME]), re.IGNORECASE)
        self._cached = lru_cache(maxsize=4_096)(self._scrub)

    def text(self, text: str) -> str:
        """Return the text with `[hidden]` for each secret and `~` for each home folder."""
        return self._cached(text) if len(text) <= _CACHED else self._scrub(text)

    def value(self, value: Any) -> Any:
        """Return a copy with every string scrubbed, keys included. A struct comes back as plain values."""
        return self._value(value, _DEEPEST)

    def player_id(self, name: str) -> str:
        """Return a model's id or an agent's name as it is recorded, or raise RunnerFault if a part would be lost.

        Two players that differ only in that part would share their results. `~` for the user's own home loses nothing.
        """
        shown = self.text(name)
        if shown != name and not any(shown.replace("~", home, 1) == name for home in self._own_homes):
            raise RunnerFault(
                f"this player would be recorded as {shown}, because its id holds what looks like a key, a private "
                "setting or another user's home folder. Its games could not be told from another player's, so none is "
                "played. Check that no key is set as the model, or give the player another id."
            )
        return shown

    def player(self, model: Model) -> Model:
        """Return a player as its games record it, or raise RunnerFault as `player_id` does."""
        self.player_id(model.model_id)
        return msgspec.convert(self.value(model), Model)

    def transcript(self, transcript: Transcript) -> Transcript:
        """Scrub a transcript, whoever wrote it. Its states are the game's own words, and stay as they are."""
        return replace(
            transcript,
            model=self._model(transcript.model),
            run_record=self._fields(_without_raw_error(transcript), "game_id", "model", "error"),
            moves=tuple(
                replace(
                    self._fields(move, "tool", "args", "reasoning", "illegal", "finish_reason", "diagnostic"),
                    served=reworded(move.served, self.text),
                )
                for move in transcript.moves
            ),
        )

    def began(self, began: Began) -> Began:
        """Scrub a journal's first entry."""
        return replace(self._fields(began, "game_id"), model=self._model(began.model))

    def entry(self, entry: JournalEntry) -> JournalEntry:
        """Scrub a journal's entry other than its first."""
        if isinstance(entry, Decided):
            decision = self._fields(
                entry.decision, "tool", "args", "reasoning", "problem", "finish_reason", "diagnostic"
            )
            decision = replace(decision, served=reworded(decision.served, self.text))
            return replace(entry, decision=decision, settings=self._settings(entry.settings))
        return self._fields(entry, "illegal") if isinstance(entry, Moved) else entry

    def _model(self, model: Model) -> Model:
        return replace(self._fields(model, "name", "model_id"), settings=self._settings(model.settings))

    def _settings(self, settings: ModelSettings | None) -> ModelSettings | None:
        return settings and self._fields(settings, "reasoning_effort", "tool_choice", "extra_body", "preset")

    def _fields(self, part: Part, *names: str) -> Part:
        return replace(part, **{name: self.value(getattr(part, name)) for name in names})

    def _value(self, value: Any, room: int) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if value is None or isinstance(value, int | float):
            return value
        if not room:
            return "[nested too deeply]"
        if isinstance(value, dict):
            return {self._value(key, room): self._value(item, room - 1) for key, item in value.items()}
        if isinstance(value, list | tuple):
            items = [item if type(item) is int else self._value(item, room - 1) for item in value]
            return items if isinstance(value, list) else tuple(items)
        return self._value(msgspec.to_builtins(value, enc_hook=str), room - 1)

    def _scrub(self, text: str) -> str:
        if "\0" in text or not text.isascii():
            text = _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)
        if spans := self._decoding.spans(data := text.encode()):
            text = self._without(data, spans)
        if self._keys and _MASK.search(text):
            text = _MASKED.sub(self._hide_masked, text)
        if self._pieces:
            text = _TOKEN.sub(lambda found: found[0] if self._pieces.isdisjoint(_pieces(found[0])) else HIDDEN, text)
        if self._weak_keys:
            text = self._weak_keys.sub(rf"\1{HIDDEN}", text)
        text = hide_keys(text)
        if "://" in text:
            text = _PASSWORD_IN_URL.sub(rf"\1{HIDDEN}", text)
        if "/" in text or "\\" in text or "%" in text:
            text = self._homes.sub("~", text)
        return text

    def _search(self, data: bytes) -> Iterator[Span]:
        for literal, pattern in self._literals:
            if literal in data:
                yield from (found.span() for found in pattern.finditer(data))
        if len(data) < _PIECE:
            return
        for piece in self._piece_bytes:
            start = -1
            while (start := data.find(piece, start + 1)) >= 0:
                yield start, start + _PIECE
        yield from find_keys(data.decode("latin-1"))

    def _without(self, data: bytes, spans: list[Span]) -> str:
        parts, done = [], 0
        for start, end in spans:
            held = data[start:end].decode(errors="replace")
            # A plain part of a key is left to the later rules, which also take its mask and the rest of its word.
            is_part = _TOKEN.fullmatch(held) and held[:_PIECE] in self._pieces and held not in self._keys
            if not (is_part and any(held in key for key in self._keys)):
                parts.append(data[done:start].decode(errors="replace"))
                done = end
        return HIDDEN.join([*parts, data[done:].decode(errors="replace")])

    def _hide_masked(self, found: re.Match[str]) -> str:
        """Hide a key's two ends around a mask. One end alone must not be a word, as in `**bold**` or `well...`."""
        head, tail = found.groups()
        shown = head + tail
        telling = len(shown) >= 4 and ((head and tail) or found[0].count("*") > 3 or not re.fullmatch(_WORD, shown))
        return (
            HIDDEN if telling and any(key.startswith(head) and key.endswith(tail) for key in self._keys) else found[0]
        )


def scrubber(sources: Sources, spec: ModelSpec | None = None) -> Scrubber:
    """Return the scrubber for every secret in the settings, and in `spec` if a model is playing."""
    homes = {setting.as_text() for setting in map(sources.environment.get, ("HOME", "USERPROFILE")) if setting}
    return Scrubber(secrets_of(sources, spec), homes | {os.path.expanduser("~")})  # noqa: PTH111 (never raises)


def _without_raw_error(transcript: Transcript) -> RunRecord:
    """Return the run's record with only an HTTP status left of a provider's own words.

    Evalatro and releases before 0.6.0 recorded those, and they may name an account or a key that is no longer set.
    """
    record, release = transcript.run_record, _RELEASE.match(transcript.eval_version)
    is_recent = release and tuple(map(int, release.groups())) >= _FIRST_WITHOUT_RAW_ERRORS
    if record.outcome != "error" or not record.error or is_recent:
        return record
    status = _STATUS.search(record.error)
    return replace(record, error=f"HTTP {status[1]}" if status else "an error, whose text is left out")


def _is_ordinary(value: str, shortest: int, longest_word: int = 11) -> bool:
    """Return whether honest text may hold it, so that hiding it everywhere would spoil a move or its reasoning."""
    return bool(
        len(value) < shortest
        or value.lower() in _VOCABULARY
        or _PLACEHOLDER.fullmatch(value)
        or (len(value) <= longest_word and re.fullmatch(_WORD, value))
        or (len(value) < _LONG and re.fullmatch(rf"{_WORD}( {_WORD})+", value))
        or (len(value) < 8 and value.isdigit())
    )


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")


def _forms(secret: str) -> set[bytes]:
    """Return what decoding can leave of a secret: a part may itself read as an escape, and a form's space is `+`."""
    data = _bytes(secret)
    forms = {form.data for text in (data, data.replace(b" ", b"+")) for form in readings(text)}
    return {data} | {form for form in forms if not _is_ordinary(form.decode(errors="replace"), shortest=4)}


def _literal(form: bytes) -> re.Pattern[bytes]:
    """Return a pattern for a secret. A short number or address is not found inside a longer one."""
    if len(form) < _LONG and re.fullmatch(rb"[0-9.:]+", form):
        return re.compile(rb"(?<![0-9])%s(?![0-9])" % re.escape(form))
    return re.compile(re.escape(form))


def _pieces(text: str) -> Iterator[str]:
    return (text[start : start + _PIECE] for start in range(len(text) - _PIECE + 1))


def _announced(keys: set[str]) -> re.Pattern[str] | None:
    """Return a pattern for keys that are also plain words, which matches only after a label such as `api_key=`."""
    label = r"""(?:Bearer |(?i:api[ _-]?key(?: provided)?|password)["']?\s?[:=]\s?["']?)"""
    return re.compile(rf"({label})(?:{'|'.join(map(re.escape, sorted(keys)))})(?![\w-])") if keys else None


def _parsed(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
        return url if url.host else httpx.URL()
    except (httpx.InvalidURL, ValueError):
        return httpx.URL()


def _credentials(address: str) -> Iterator[str]:
    url = _parsed(address)
    if url.userinfo:
        yield from (url.password or url.username, url.userinfo.decode(), f"{url.username}:{url.password}")
    yield from (value for _, value in url.params.multi_items())
    yield from (part for part in url.path.split("/") if len(part) >= 20 and re.search(r"[0-9]", part))


def _private_parts(address: str) -> Iterator[str]:
    """Yield the parts of a base URL that must be hidden. A public provider's bare host is published, so it is none."""
    url = _parsed(address)
    if not url.host:
        if not _is_ordinary(address, shortest=8):
            yield address
        return
    place, path = url.netloc.decode(), url.raw_path.decode().partition("?")[0]
    path = path.rstrip("/").removesuffix("/chat/completions")
    yield from (address.rstrip("/"), unquote(address).rstrip("/"), f"{url.scheme}://{place}{path}")
    if path:
        yield place + path
    if public_host(url) == LOCAL:
        yield f"{url.scheme}://{place}"
        if url.port:
            yield place
        if not is_loopback(url) and not _is_ordinary(url.host, shortest=4):
            yield url.host


def _home(folder: str) -> str | None:
    """Return a pattern for the folder, with either slash."""
    parts = [f"(?:{re.escape(part)}|{re.escape(quote(os.fsencode(part)))})" for part in re.findall(r"[^\\/]+", folder)]
    if not parts or folder == "~":
        return None
    start = (PATH_START if len(parts) == 1 else "") + (SLASH if folder[0] in "\\/" else "")
    return rf"{start}{SLASH.join(parts)}(?![\w-])"
