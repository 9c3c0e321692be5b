"""A model as the user has configured it."""

from dataclasses import dataclass, field
from typing import Any, Literal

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
