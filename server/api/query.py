"""Query parameters. Each is declared once, and that declaration both parses it and describes it for OpenAPI.

An empty parameter counts as missing, and unknown ones are ignored. Litestar's typed parameters would refuse an empty
value or `007`, and pass a NUL on to the database.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar
from urllib.parse import parse_qsl, quote, urlencode

from litestar.exceptions import ClientException

from server.api.context import AnyRequest
from server.runs.records import View
from shared_scoring.leaderboard.ranking import MAIN_TRACK
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import GameKind
from shared_scoring.verdict import Track

MAX_OFFSET = 10**9

T = TypeVar("T")


@dataclass(frozen=True)
class Parameter(Generic[T]):
    """A query parameter. `default` is written as it would be sent; without one, the parameter is required."""

    name: str
    description: str
    default: str | int | None = None

    def read(self, request: AnyRequest) -> T:
        """Return this request's value, or raise a 400 that names the parameter."""
        return self.parse(_query_of(request).get(self.name))

    def is_in(self, request: AnyRequest) -> bool:
        """Say whether the request gives a value."""
        return self.name in _query_of(request)

    def parse(self, text: str | None) -> T:
        """Convert a value as it was sent, or the default if it is empty."""
        if not text and self.default is None:
            raise ClientException(f"the query parameter `{self.name}` is required")
        return self._convert(text or str(self.default))

    def openapi(self) -> dict[str, object]:
        """Describe it as an OpenAPI parameter object."""
        schema = self._schema() | ({} if self.default is None else {"default": self.default})
        place = {"name": self.name, "in": "query", "required": self.default is None}
        return {**place, "description": self.description, "schema": schema}

    def _convert(self, text: str) -> T:
        raise NotImplementedError

    def _schema(self) -> dict[str, object]:
        return {"type": "string"}

    def _invalid(self, text: str, expected: str) -> ClientException:
        return ClientException(f"the query parameter `{self.name}`: expected {expected}, seen {text[:40]!r}")


class Text(Parameter[str]):
    """Any text."""

    def _convert(self, text: str) -> str:
        return text


@dataclass(frozen=True, kw_only=True)
class Number(Parameter[int]):
    """A whole number from `least` to `most`."""

    least: int
    most: int

    def _convert(self, text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and self.least <= int(text) <= self.most):
            raise self._invalid(text, f"a whole number from {self.least} to {self.most}")
        return int(text)

    def _schema(self) -> dict[str, object]:
        return {"type": "integer", "minimum": self.least, "maximum": self.most}


@dataclass(frozen=True, kw_only=True)
class Choice(Parameter[T]):
    """One of a few words, each of which stands for a value.

    If it is `lenient`, case does not matter, and `true` and `false` mean 1 and 0. `expected` is how an error lists
    the words, if not with "or".
    """

    values: Mapping[str, T]
    lenient: bool = False
    expected: str = ""

    def _convert(self, text: str) -> T:
        word = {"true": "1", "false": "0"}.get(text.lower(), text.lower()) if self.lenient else text
        if word not in self.values:
            raise self._invalid(text, self.expected or " or ".join(filter(None, self.values)))
        return self.values[word]

    def _schema(self) -> dict[str, object]:
        if isinstance(self.default, int):
            return {"type": "integer", "minimum": 0, "maximum": 1}
        return {"type": "string", "enum": list(self.values)}


def switch(name: str, description: str) -> Choice[bool]:
    """Declare a parameter that is off unless it is 1."""
    return Choice(name, description, 0, values={"1": True, "0": False}, lenient=True)


_GAME = Choice[GameKind](
    "game",
    "The real game, the practice table or games that the board dealt.",
    MAIN_TRACK.game,
    values={"real": "real", "practice": "practice", "hosted": "hosted"},
    lenient=True,
)
_DECK = Text("deck", "The track's deck.", MAIN_TRACK.deck)
_STAKE = Text("stake", "The track's stake.", MAIN_TRACK.stake)
_TARGET_ANTE = Number("targetAnte", "The ante to pass.", MAIN_TRACK.target_ante, least=1, most=1_000)
_BUILD = Choice(
    "official",
    "1 keeps only official runs.",
    "0",
    values={"0": "both", "1": "official", "community": "community"},
    lenient=True,
    expected="1 or 0",
)
_ALL = switch("all", "1 also counts the runs that the default board leaves out.")
_TRUSTED = switch("trusted", "1 keeps only trusted submitters' runs.")

TRACK_PARAMETERS = (_GAME, _DECK, _STAKE, _TARGET_ANTE)
VIEW_PARAMETERS = (*TRACK_PARAMETERS, _BUILD, _ALL, _TRUSTED)
MODEL = Text("model", "The model's id or name.")
HOSTED_MODEL = Text("model", "Only the entries of the model that is dealt to under this id.", "")
HOSTED_ENTRY = Text("entry", "An entry's id.")
HOSTED_OFFSET = Number("offset", "How many to pass over.", 0, least=0, most=MAX_OFFSET)


def view_of(request: AnyRequest) -> View:
    """Read the track and the filters that a request asks for."""
    track = Track(
        game=_GAME.read(request),
        deck=_DECK.read(request).upper(),
        stake=_STAKE.read(request).upper(),
        target_ante=_TARGET_ANTE.read(request),
    )
    build = _BUILD.read(request)
    return View(
        track,
        official_only=build == "official",
        community_only=build == "community",
        all_runs=_ALL.read(request),
        trusted_only=_TRUSTED.read(request),
    )


def view_query(view: View) -> str:
    """Write the query string that `view_of` reads as this view."""
    track = view.track
    values = {_GAME.name: track.game, _DECK.name: track.deck, _STAKE.name: track.stake}
    filters = {
        _BUILD.name: "community" if view.community_only else int(view.official_only),
        _ALL.name: int(view.all_runs),
        _TRUSTED.name: int(view.trusted_only),
    }
    chosen = {name: value for name, value in filters.items() if value}
    return urlencode({**values, _TARGET_ANTE.name: track.target_ante, **chosen})


@lru_cache(maxsize=4096)  # a leaderboard asks for the same few hundred each time
def model_path(model_id: str, effort: str = "", view: View | None = None, entry_id: str = "") -> str:
    """Return the address of a model's page.

    A browser would read `.` and `..` as folders however they are escaped, so those go in the query.
    """
    in_path = bool(model_id.strip("."))
    extra = ({} if in_path else {"name": model_id}) | {
        name: value for name, value in (("effort", effort), ("entry", entry_id)) if value
    }
    query = "&".join(filter(None, [urlencode(extra), view_query(view) if view else ""]))
    return (f"/model/{quote(model_id, safe='')}" if in_path else "/model") + (f"?{query}" if query else "")


def _query_of(request: AnyRequest) -> dict[str, str]:
    """Parse the query string, once a request, into text that is safe to hand to the database."""
    state = request.scope["state"]
    if "query" not in state:
        pairs = parse_qsl(request.scope["query_string"].decode(errors="replace"))
        state["query"] = {name: printable(value) for name, value in pairs}
    query: dict[str, str] = state["query"]
    return query
