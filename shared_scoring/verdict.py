"""What the verifier says of a transcript: `Accepted` or `Refusal`."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, force_setattr

from shared_scoring.leaderboard.setups import Setup
from shared_scoring.text.differences import CAUSES, Cause, describe
from shared_scoring.text.formatting import move_name
from shared_scoring.transcript.schema import GameKind
from shared_scoring.version import ENGINE_VERSION

Outcome = Literal["won", "lost", "stuck", "error", "cap"]
Evidence = Literal["replayed", "consistent"]

# The outcomes that are the model's own doing, and so count toward its mean.
SCORED_OUTCOMES: frozenset[Outcome] = frozenset({"won", "lost", "stuck"})


class Track(Struct, frozen=True, order=True, rename="camel"):
    """The kind of game, deck, stake and target ante. Runs are compared only within a track."""

    game: GameKind
    deck: str
    stake: str
    target_ante: int

    @property
    def text(self) -> str:
        """The track as `--track` takes it, such as `hosted,RED,WHITE,12`."""
        return f"{self.game},{self.deck},{self.stake},{self.target_ante}"


class Refusal(Struct, frozen=True, rename="camel"):
    """Something no real game can do. `move` counts from 0, and is None for a fault in the header."""

    code: str
    move: int | None
    subject: str
    expected: str
    seen: str
    cause: Cause | None = None

    @property
    def message(self) -> str:
        """The refusal as one line for people, with its likely cause."""
        place = "header" if self.move is None else move_name(self.move)
        found = f"{place}: {self.subject}: expected {self.expected}, seen {self.seen}"
        return f"{found}. {CAUSES[self.cause]}" if self.cause else found


class Flag(Struct, frozen=True, rename="camel"):
    """An oddity that proves nothing. A run has at most one flag of each code: the first."""

    code: str
    move: int | None
    message: str


class Difference(Struct, frozen=True, rename="camel"):
    """Where the replay first parted from the transcript: in the state that followed `move`."""

    move: int
    field: str
    recorded: str
    replayed: str
    cause: Cause | None = None  # the likely one, where the evidence shows it
    message: str = ""  # always worked out from the rest, so a stored difference reads in today's words

    def __post_init__(self) -> None:
        force_setattr(self, "message", describe(self.field, self.recorded, self.replayed, self.cause))


class RulesMet(Struct, frozen=True, omit_defaults=True):
    """The switches that had a say in a game, each with a value that fits it. The others are left out."""

    shop_card: str | None = None
    spectral: str | None = None
    marble: str | None = None

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in asdict(self).items() if value)


class Tally(Struct, frozen=True, kw_only=True, rename="camel"):
    """A run's figures. Usage is None where it is not fully known."""

    max_ante: int  # antes cleared, as Evalatro counts
    final_round: int
    final_money: int
    actions: int
    illegal_actions: int
    ended_by: str | None  # the blind that a lost game was lost to
    duration_ms: float
    tokens_in: int | None
    tokens_out: int | None
    cost_usd: float | None
    tokens_cached: int | None = None
    tokens_reasoning: int | None = None
    served_models: tuple[str, ...] = ()
    served_providers: tuple[str, ...] = ()
    served_fingerprints: tuple[str, ...] = ()


class Accepted(Struct, frozen=True, kw_only=True, rename="camel"):
    """Everything derived from a transcript that passed the checks. Its texts hold no control characters."""

    run_hash: str  # 64 hex digits
    verifier_version: int
    track: Track
    seed: str
    model_id: str  # folded; with `effort`, the key of a leaderboard row
    effort: str  # empty where none was set
    setup: Setup = Setup("", "unknown")
    score: float
    evalatro_score: float
    progress: float
    legality: float
    outcome: Outcome
    evidence: Evidence
    difference: Difference | None
    rules: RulesMet = RulesMet()  # as far as the replay got
    engine: int = ENGINE_VERSION  # an older version only if the game needs it
    official: bool
    client_score_agrees: bool  # the half of `official` that no later release can change
    flags: tuple[Flag, ...]
    held_back: bool  # one of its flags keeps it off the default board
    tally: Tally


Verdict = Accepted | Refusal
