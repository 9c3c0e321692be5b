"""Define what every player can do, how much of its answer is kept, and the settings of one that is a model."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Protocol, get_args

from runner.setting import Declaration, Setting, choice, declarations_of, milliseconds, number, whole
from shared_scoring.referee.turn import Decision, Turn
from shared_scoring.transcript.schema import LONGEST_ID, LONGEST_NAME, Model

REASONING_LIMIT = 32_000

Mode = Literal["tools", "json"]
Api = Literal["chat", "responses"]


class Player(Protocol):
    """Whatever chooses moves. It keeps nothing of a game between turns, so a game can be resumed with a new one."""

    @property
    def model(self) -> Model:
        """Describe the player for the transcript, with the settings really used so far."""

    def decide(self, turn: Turn) -> Decision:
        """Choose a turn's move. It raises ProviderFault where no answer can be had, and never invents a move."""

    def close(self) -> None: ...


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    """A model as the user has configured it. Each field declares its setting."""

    name: Annotated[str, Declaration("MODEL_NAME", "name", lambda it: it.as_label(LONGEST_NAME), "public")]
    model_id: Annotated[
        str, Declaration("MODEL", "model", lambda it: it.as_label(LONGEST_ID), "public", request=("model", "models"))
    ]
    base_url: Annotated[str, Declaration("BASE_URL", "baseURL", Setting.as_base_url, "base_url")] = field(repr=False)
    # A local server may need none. A preset names the variable that holds it.
    api_key: Annotated[
        str, Declaration("BASE_KEY", "apiKeyEnv", lambda it: it.as_header().removeprefix("Bearer ").strip(), "key")
    ] = field(default="", repr=False)
    extra_headers: Annotated[dict[str, str], Declaration(None, "extraHeaders", Setting.as_headers, "headers")] = field(
        default_factory=dict, repr=False
    )
    extra_body: Annotated[dict[str, Any], Declaration("MODEL_EXTRA_BODY", "extraBody", Setting.as_object, "body")] = (
        field(default_factory=dict, repr=False)
    )
    mode: Annotated[
        Mode,
        Declaration(
            "MODEL_MODE",
            "mode",
            choice(get_args(Mode)),
            "public",
            request=("tools", "tool_choice", "functions", "function_call", "response_format"),
        ),
    ] = "tools"
    # None is chat, until the provider asks for the other.
    api: Annotated[Api | None, Declaration("MODEL_API", "api", choice(get_args(Api)), "public")] = None
    temperature: Annotated[
        float,
        Declaration(
            "MODEL_TEMPERATURE", "temperature", number(0, 10), "public", request=("temperature",), sampling="setup"
        ),
    ] = 0.3
    max_tokens: Annotated[
        int,
        Declaration(
            "MODEL_MAX_TOKENS",
            "maxTokens",
            whole(1),
            "public",
            request=("max_tokens", "max_completion_tokens", "max_output_tokens"),
            sampling="setup",
        ),
    ] = 16_384
    top_p: Annotated[
        float | None, Declaration("MODEL_TOP_P", "topP", number(0, 1), "public", request=("top_p",), sampling="setup")
    ] = None
    reasoning_effort: Annotated[
        str | None,
        Declaration(
            "MODEL_REASONING_EFFORT",
            "reasoningEffort",
            lambda it: it.as_label(LONGEST_NAME).lower(),
            "public",
            request=("reasoning_effort", "reasoning.effort"),
            sampling="entry",
        ),
    ] = None
    # Dollars a million tokens.
    price_in: Annotated[float | None, Declaration("MODEL_PRICE_IN", "pricePerMTokIn", number(), "public")] = None
    price_out: Annotated[float | None, Declaration("MODEL_PRICE_OUT", "pricePerMTokOut", number(), "public")] = None
    price_cached: Annotated[
        float | None, Declaration("MODEL_PRICE_CACHED", "pricePerMTokCached", number(), "public")
    ] = None
    # Seconds for a whole request. Having no key, it holds for presets too.
    timeout: Annotated[float, Declaration("LLM_REQUEST_TIMEOUT_MS", None, milliseconds(1), "public")] = 600.0


MODEL_DECLARATIONS = declarations_of(ModelSpec)
