"""Reads what players' earlier games used and scored, from the runs folder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from runner.bench.bench import Bench
from runner.bench.player_config import player_key
from runner.faults import RunnerFault
from runner.session.folder import RunsFolder
from runner.session.journal import read_journal
from runner.session.transcript_files import UnreadableFile, read_fitted
from shared_scoring.transcript.run_hash import track_of
from shared_scoring.transcript.schema import Model, Move
from shared_scoring.verdict import Track


class Use(NamedTuple):
    """What some moves used. A figure is None unless every move reported it."""

    requests: int
    tokens_in: float | None
    tokens_out: float | None
    cost_usd: float | None

    @classmethod
    def of(cls, moves: Sequence[Move]) -> "Use":
        """Add up moves. One that was asked for again took two requests."""
        return cls(
            len(moves) + sum(bool(move.diagnostic and move.diagnostic.get("askedAgain")) for move in moves),
            _whole(move.tokens_in for move in moves),
            _whole(move.tokens_out for move in moves),
            _whole(move.cost_usd for move in moves),
        )


class EarlierGame(NamedTuple):
    """A game in the runs folder. It has no score while it is paused."""

    name: str
    model: Model
    player: str  # its key
    track: Track
    use: Use
    score: float | None


class History(NamedTuple):
    """What a player's earlier games say of its next ones."""

    games: list[Use]  # finished under the bench's deck, stake and target ante
    scores: list[float]
    costs: list[float]  # of finished games
    answers: list[Use]  # any of its games, even paused ones, which at least tell what a request uses
    is_own_setup: bool  # or else they are its model's under other setups


def earlier_games(folder: RunsFolder, warn: Callable[[str], None]) -> Iterator[EarlierGame]:
    """Read the folder's games. One that was given up says nothing of a whole game's length, so it has no score."""
    for path in folder.transcripts(finished_only=True):
        try:
            played = read_fitted(path).transcript
        except UnreadableFile as error:
            warn(f"{path} is left out of the estimate: {error}")
            continue
        key, score = player_key(played.model, played.code_hash), played.run_record.score
        use = Use.of(played.moves)
        yield EarlierGame(
            folder.name_of(path), played.model, key, track_of(played), use, None if played.abandoned else score
        )
    for name, _ in folder.unfinished():
        with suppress(RunnerFault):  # a damaged journal is reported by its own bench
            if record := read_journal(folder.journal(name)):
                model, config = record.began.model, record.began.config
                track = Track(config.game, config.deck, config.stake, record.target_ante)
                key = player_key(model, record.began.build.code_hash)
                yield EarlierGame(name, model, key, track, Use.of(record.moves), None)


def history_of(bench: Bench, earlier: Sequence[EarlierGame]) -> History:
    """Gather a player's own games on any kind of game, or if it has finished none, its model's at the same effort."""
    player, track = bench.player, bench.track

    def finished(games: Iterable[EarlierGame]) -> list[EarlierGame]:
        return [game for game in games if game.score is not None and replace(game.track, game=track.game) == track]

    own = [game for game in earlier if game.player == player.key and game.use.requests]
    alike = [game for game in earlier if player.setup and player.setup.is_same_model(game.model) and game.use.requests]
    is_own_setup = bool(finished(own) or (own and not finished(alike)))
    games = own if is_own_setup else alike
    whole = finished(games)
    return History(
        games=[game.use for game in whole],
        scores=[game.score for game in whole if game.score is not None],
        costs=[game.use.cost_usd for game in whole if game.use.cost_usd is not None],
        answers=[game.use for game in games],
        is_own_setup=is_own_setup,
    )


def _whole(figures: Iterable[float | None]) -> float | None:
    listed = list(figures)
    return None if None in listed else sum(filter(None, listed))
