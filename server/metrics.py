"""What the board counts. Workers count in files of one folder, so any of them can give the totals."""

import os

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"

_OWN = CollectorRegistry()

REQUESTS = Counter(
    "anteproof_requests",
    "Requests. The status is 499 if no answer was sent.",
    ["method", "route", "status"],
    registry=_OWN,
)
REQUEST_SECONDS = Histogram("anteproof_request_seconds", "Time to answer, streams aside.", ["route"], registry=_OWN)
SUBMISSIONS = Counter(
    "anteproof_submissions",
    "Submissions: stored, deduped, refused, forbidden, limited, malformed, abandoned, unavailable or fault.",
    ["result"],
    registry=_OWN,
)
VERIFICATION_SECONDS = Histogram(
    "anteproof_verification_seconds", "Time to judge a transcript, with the wait for a judge.", registry=_OWN
)
OPEN_STREAMS = Gauge("anteproof_open_streams", "Open streams of events.", registry=_OWN, multiprocess_mode="livesum")
HOSTED_GAMES = Counter(
    "anteproof_hosted_games",
    "Hosted games: dealt, won, lost, stuck, resigned, expired or void.",
    ["event"],
    registry=_OWN,
)
HOSTED_MOVES = Counter("anteproof_hosted_moves", "Hosted moves: legal, illegal or repeated.", ["result"], registry=_OWN)
HOSTED_REBUILDS = Counter("anteproof_hosted_rebuilds", "Hosted games made again from their rows.", registry=_OWN)
HOSTED_OPEN = Gauge(
    "anteproof_hosted_open_games",
    "Open hosted games, at the last sweep.",
    registry=_OWN,
    multiprocess_mode="mostrecent",
)
REVIEWS = Counter(
    "anteproof_reviews", "Reviews: reviewed, unreviewable, crashed or interrupted.", ["result"], registry=_OWN
)
REVIEW_SECONDS = Histogram("anteproof_review_seconds", "Time to review a game, by the clock.", registry=_OWN)
REVIEW_BACKLOG = Gauge(
    "anteproof_review_backlog", "Games still to be reviewed.", registry=_OWN, multiprocess_mode="mostrecent"
)


def totals() -> bytes:
    """Return all workers' metrics, in Prometheus's text format."""
    registry = _OWN
    if os.environ.get(FOLDER_VARIABLE):
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
