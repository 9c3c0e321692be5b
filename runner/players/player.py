"""What every player can do, and how much of its answer is kept."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import Model

TOOL_LIMIT = 60  # Evalatro's server takes no more
REASONING_LIMIT = 32_000


class Player(Protocol):
    """It keeps nothing of a game between turns, so a game can be resumed with a new one."""

    @property
    def model(self) -> Model:
        """For the transcript, with the settings really used so far."""

    def decide(self, turn: Turn) -> Decision:
        """Raises ProviderFault where no answer can be had, and never invents a move."""

    def close(self) -> None: ...


# MERGED
# A model as the user has configured it.

Api = Literal["chat", "responses"]


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    name: str
    model_id: str
    base_url: str = field(repr=False)  # without a trailing slash or `/chat/completions`
    api_key: str = field(default="", repr=False)  # a local server may need none
    extra_headers: dict[str, str] = field(default_factory=dict, repr=False)
    mode: Literal["tools", "json"] = "tools"
    api: Api | None = None  # None is chat, until the provider asks for the other
    temperature: float = 0.3
    top_p: float | None = None
    extra_body: dict[str, Any] = field(default_factory=dict, repr=False)  # added to every request
    max_tokens: int = 16_384
    reasoning_effort: str | None = None
    price_in: float | None = None  # dollars a million tokens
    price_out: float | None = None
    timeout: float = 600.0  # seconds for a whole request
