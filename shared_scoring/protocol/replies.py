"""The replies of `POST /api/runs`: Evalatro's fields, then ours. Ours are optional, so its replies decode too."""

from msgspec import UNSET, Struct, UnsetType

from shared_scoring.verdict import Accepted, Difference, Evidence, Flag, Outcome, Refusal, RulesMet

# A submitter's key is a bearer token, or is in this header where a proxy needs `Authorization` for itself.
KEY_HEADER = "Submitter-Key"
KEY_PATTERN = r"[A-Za-z0-9._~+/=-]{32,256}"

TEMPORARY_HEADER = "X-Temporary-Board"  # on the replies of a board that closes with the runner that started it


class Stored(Struct, frozen=True, kw_only=True, rename="camel"):
    """200: a new run."""

    ok: bool = True
    deduped: bool = False
    run_id: str | int
    score: float
    official: bool
    flags: tuple[str, ...]
    outcome: Outcome | None = None
    evidence: Evidence | None = None
    evalatro_score: float | None = None
    url: str | None = None
    flag_details: tuple[Flag, ...] = ()
    difference: Difference | None = None
    rules: RulesMet | None = None
    submitter: str | None = None  # the sender's pseudonym


class Deduped(Struct, frozen=True, kw_only=True, rename="camel"):
    """200: the board already has this run."""

    ok: bool = True
    deduped: bool = True
    run_id: str | int
    url: str | None = None
    submitter: str | None = None  # the sender's pseudonym, whoever sent the run first
    log: str | UnsetType = UNSET  # the address of the entry by which the maintainers took the run off the board


class Explanation(Struct, frozen=True, kw_only=True):
    """A refusal in plain words, for people: what is wrong, in what, and what was expected against what was seen."""

    problem: str
    subject: str
    expected: str
    seen: str


class Failure(Struct, frozen=True, kw_only=True, omit_defaults=True, rename="camel"):
    """4xx and 5xx. A 422 has `code`, `move`, `expected` and `seen`; its `move` is null for a fault in the header."""

    error: str
    code: str | None = None
    move: int | UnsetType | None = UNSET
    expected: str | None = None
    seen: str | None = None
    cause: str | None = None  # the likely one, where it is known
    log: str | None = None  # for a game that the maintainers removed, the address of the entry that says why
    explanation: Explanation | None = None  # only from `/api/verify`


def stored_reply(verdict: Accepted, run_id: str, url: str) -> Stored:
    """Make the reply for a run that is new to the board."""
    return Stored(
        run_id=run_id,
        score=verdict.score,
        official=verdict.official,
        flags=tuple(flag.code for flag in verdict.flags),
        outcome=verdict.outcome,
        evidence=verdict.evidence,
        evalatro_score=verdict.evalatro_score,
        url=url,
        flag_details=verdict.flags,
        difference=verdict.difference,
        rules=verdict.rules,
    )


def refusal_reply(refusal: Refusal) -> Failure:
    """Make the reply for a run that the checks refused."""
    return Failure(
        error=refusal.message,
        code=refusal.code,
        move=refusal.move,
        expected=refusal.expected,
        seen=refusal.seen,
        cause=refusal.cause,
    )
