"""The records that go into the store of runs and come out of it."""

from typing import NamedTuple

from msgspec import Struct

from shared_scoring.leaderboard.duplicates import MoveFingerprint
from shared_scoring.leaderboard.names import pseudonym_of
from shared_scoring.transcript.schema import GameKind
from shared_scoring.verdict import Accepted, Difference, Evidence, Flag, Outcome, RulesMet, Track

ANONYMOUS_ID = 0  # the submitter who stands for everyone without a key


class Submitter(NamedTuple):
    """The holder of a key, or with none the anonymous submitter."""

    key_hash: bytes | None = None

    @property
    def pseudonym(self) -> str:
        """The public name. It follows from the key, so a submitter can be told it before any run is stored."""
        return pseudonym_of(self.key_hash)


class StoredRun(Struct, frozen=True, kw_only=True, rename="camel"):
    """A stored run, less its transcript. Usage is null where it is not fully known."""

    # Each field is a column of `shown_runs`.
    id: str
    run_hash: str
    verifier_version: int
    client_game_id: str
    handle: str | None
    model_name: str
    model_id: str
    effort: str
    setup: str = ""  # its id
    setup_label: str = "unknown"
    eval_version: str
    code_hash: str
    game: GameKind
    deck: str
    stake: str
    target_ante: int
    seed: str
    score: float
    evalatro_score: float
    progress: float
    legality: float
    outcome: Outcome
    evidence: Evidence
    difference: Difference | None
    rules: RulesMet = RulesMet()
    flags: tuple[Flag, ...]
    held_back: bool
    client_score_agrees: bool
    official: bool
    max_ante: int
    final_round: int
    final_money: int
    ended_by: str | None
    actions: int
    illegal_actions: int
    move_count: int
    ts: float
    duration_ms: float | None
    tokens_in: int | None
    tokens_out: int | None
    cost_usd: float | None
    tokens_cached: int | None = None
    tokens_reasoning: int | None = None
    served_models: tuple[str, ...] = ()
    served_providers: tuple[str, ...] = ()
    served_fingerprints: tuple[str, ...] = ()
    # The board's own, not derived from the transcript.
    submitter: str = "anonymous"
    trusted: bool = False
    vouched: bool = False
    repeats: str | None = None
    waiting: bool = False  # a hosted game that does not count until an earlier one of its entry ends
    withdrawn: bool = False  # by its submitter, so that it counts in no view


class VerifiedRun(NamedTuple):
    """A run that is ready to store: its verdict, its row, its bytes and what tells its near-duplicates."""

    verdict: Accepted
    run: StoredRun
    compressed: bytes
    fingerprint: MoveFingerprint | None = None


class View(Struct, frozen=True):
    """Which runs a leaderboard is made of."""

    track: Track
    official_only: bool = False
    all_runs: bool = False
    community_only: bool = False
    trusted_only: bool = False

    @property
    def builds(self) -> list[bool]:
        """The values of `official` that it keeps."""
        return [True] if self.official_only else [False] if self.community_only else [True, False]
