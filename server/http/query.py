"""Query strings: read once, safe to hand to the store, and refused with a message that names the parameter.

Litestar's typed parameters would refuse an empty value or `007`, and pass on a NUL.
"""

from urllib.parse import parse_qsl, urlencode

from litestar.exceptions import ClientException

from server.runs.records import View
from shared_scoring.leaderboard.ranking import MAIN_TRACK
from shared_scoring.transcript.codec import printable
from shared_scoring.transcript.schema import GameKind
from shared_scoring.verdict import Track

MAX_GAMES = 1_000
MAX_ROWS = 1_000
MAX_OFFSET = 10**9
MAX_TARGET_ANTE = 1_000

_SWITCH = {"1": True, "true": True, "0": False, "false": False}
_GAMES: dict[str, GameKind] = {"real": "real", "practice": "practice", "hosted": "hosted"}


class Query:
    """An empty parameter counts as missing, and unknown ones are ignored."""

    def __init__(self, query_string: bytes) -> None:
        self._values = {name: printable(value) for name, value in parse_qsl(query_string.decode(errors="replace"))}

    def optional(self, name: str) -> str | None:
        return self._values.get(name)

    def text(self, name: str) -> str:
        if name not in self._values:
            raise ClientException(f"the query parameter `{name}` is required")
        return self._values[name]

    def number(self, name: str, default: int, least: int, most: int) -> int:
        value = self._values.get(name, str(default))
        if not (value.isdecimal() and len(value) < 20 and least <= int(value) <= most):
            raise self._bad(name, f"a whole number from {least} to {most}")
        return int(value)

    def switch(self, name: str) -> bool:
        if (value := self._values.get(name, "0").lower()) not in _SWITCH:
            raise self._bad(name, "1 or 0")
        return _SWITCH[value]

    def view(self) -> View:
        if (game := self._values.get("game", MAIN_TRACK.game).lower()) not in _GAMES:
            raise self._bad("game", " or ".join(_GAMES))
        track = Track(
            game=_GAMES[game],
            deck=self._values.get("deck", MAIN_TRACK.deck).upper(),
            stake=self._values.get("stake", MAIN_TRACK.stake).upper(),
            target_ante=self.number("targetAnte", MAIN_TRACK.target_ante, 1, MAX_TARGET_ANTE),
        )
        community = self._values.get("official", "").lower() == "community"
        official = not community and self.switch("official")
        return View(
            track,
            official_only=official,
            community_only=community,
            all_runs=self.switch("all"),
            trusted_only=self.switch("trusted"),
        )

    def _bad(self, name: str, expected: str) -> ClientException:
        return ClientException(f"the query parameter `{name}`: expected {expected}, seen {self._values[name][:40]!r}")


def view_query(view: View) -> str:
    """The query string that `Query.view` reads as this view."""
    track = view.track
    values = {"game": track.game, "deck": track.deck, "stake": track.stake, "targetAnte": track.target_ante}
    filters = {
        "official": "community" if view.community_only else int(view.official_only),
        "all": int(view.all_runs),
        "trusted": int(view.trusted_only),
    }
    return urlencode(values | {name: value for name, value in filters.items() if value})
