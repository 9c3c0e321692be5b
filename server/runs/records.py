"""What goes into the store and what comes out."""

from typing import NamedTuple

from msgspec import Struct

from shared_scoring.leaderboard.duplicates import MoveFingerprint
from shared_scoring.transcript.schema import GameKind
from shared_scoring.verdict import Accepted, Difference, Evidence, Flag, Outcome, RulesMet, Track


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


class VerifiedRun(NamedTuple):
    verdict: Accepted
    run: StoredRun
    packed: bytes
    trail: MoveFingerprint | None = None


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
