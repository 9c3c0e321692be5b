"""Reads the reviews of an entry's latest games, and has them added up."""

import asyncio

import msgspec

from server.leaderboard import models
from server.leaderboard.cache import BoardCache
from server.leaderboard.models import Scope
from shared_scoring.review import REVIEW_VERSION
from shared_scoring.review.diagnosis import Diagnosis, ReviewedGame, diagnose

LATEST_GAMES = 500  # enough for a share to be within five points, and quick however many an entry has


async def diagnosis_of(rankings: BoardCache, scope: Scope) -> Diagnosis:
    """Diagnose an entry's latest games. Reviews arrive after their runs, so only the choice of games is cached."""
    database = rankings.readers
    numbers = await rankings.figures(scope, "latest", lambda: models.latest_counted(database, scope, LATEST_GAMES))
    latest = await models.reviews_of(database, numbers, REVIEW_VERSION)

    def add_up() -> Diagnosis:
        games = [(each.id, msgspec.json.decode(each.summary, type=ReviewedGame)) for each in latest if each.summary]
        waiting = sum(each.waiting for each in latest)
        return diagnose(games, waiting, len(latest) - len(games) - waiting)

    return await asyncio.to_thread(add_up)
