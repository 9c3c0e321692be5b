"""The entries of a game's journal, one a line. Whatever a transcript holds can be made from them."""

from msgspec import Struct

from shared_scoring.referee.turn import Decision
from shared_scoring.transcript.schema import Config, Model, ModelSettings, State

JOURNAL_FORMAT = 1

# Keys of a decision's diagnostic that the record reads.
REFUSED_PARAMETERS = "refusedParameters"
OTHER_SETUP = "otherSetup"  # it was not made under the setup that the game began with


class _Entry(Struct, frozen=True, omit_defaults=True, rename="camel", tag_field="type", tag=str.lower):
    pass


class Build(Struct, frozen=True, omit_defaults=True, rename="camel"):
    """The code and the prompt that play a game."""

    eval_version: str
    code_hash: str
    prompt_hash: str | None = None
    prompt_dir: str | None = None  # where a resumed game looks for its prompt; in no transcript


class Began(_Entry, frozen=True, kw_only=True):
    """The first line, which says what game this is and who plays it."""

    format: int
    game_id: str
    ts: int
    build: Build
    submitter: str | None = None
    model: Model
    config: Config
    state: State


class Decided(_Entry, frozen=True, kw_only=True):
    """A player's decision. It is written before the move is made, so that an answer is never paid for twice."""

    ts: int
    elapsed_ms: int
    decision: Decision
    settings: ModelSettings | None = None


class Moved(_Entry, frozen=True, kw_only=True):
    """What became of the last decision. A refused move has no new state."""

    elapsed_ms: int
    illegal: str | None = None
    state: State | None = None


class Resumed(_Entry, frozen=True, kw_only=True):
    """The moves so far were made again, perhaps by another build, and in a launch with its own order of poker hands."""

    build: Build
    hand_order: tuple[str, ...]


JournalEntry = Began | Decided | Moved | Resumed
