"""Which runs are wanted."""

import re
from dataclasses import dataclass
from typing import get_args

from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.leaderboard.names import row_name
from shared_scoring.leaderboard.ranking import MAIN_TRACK
from shared_scoring.transcript.schema import GameKind, Model
from shared_scoring.verdict import Track

_GAMES: dict[str, GameKind] = {kind.upper(): kind for kind in get_args(GameKind)}


@dataclass(frozen=True, kw_only=True)
class Selection:
    """An empty tuple lets everything through."""

    models: tuple[str, ...] = ()
    tracks: tuple[Track, ...] = ()
    min_score: float = 0
    max_score: float = 100
    evidence: str | None = None

    def wants_model(self, model: Model) -> bool:
        wanted = set(map(row_name, self.models))
        return not wanted or row_name(model.model_id) in wanted or row_name(model.name) in wanted

    def wants(self, track: Track, score: float, evidence: str) -> bool:
        return (
            (not self.tracks or track in self.tracks)
            and self.min_score <= score <= self.max_score
            and self.evidence in (None, evidence)
        )


def parse_track(text: str) -> Track:
    """Any of a game, deck, stake and target ante, in that order; the rest is the main track's. Raises ValueError."""
    words = [word for word in re.split(r"[\s,/]+", text.upper()) if word]

    def take(known: list[str], default: str) -> str:
        return words.pop(0) if words and words[0] in known else default

    game = _GAMES[take(list(_GAMES), MAIN_TRACK.game.upper())]
    # Some colours name both a deck and a stake. Alone, such a word is the deck.
    deck, stake = take(list(DECKS), MAIN_TRACK.deck), take(list(STAKES), MAIN_TRACK.stake)
    target_ante = int(words.pop(0)) if words and re.fullmatch(r"[1-9][0-9]{0,2}|1000", words[0]) else None
    if words or not text.strip():
        raise ValueError(f"expected GAME,DECK,STAKE,ANTE, as in real,RED,WHITE,12 or just practice; seen {text[:60]!r}")
    return Track(game, deck, stake, target_ante or MAIN_TRACK.target_ante)
