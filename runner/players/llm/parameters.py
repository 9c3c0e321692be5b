"""A request's settings, changed for good when the provider refuses one.

A new sampling setting is a field of `ModelSpec` and of `ModelSettings`, and is named in three places here: where it is
sent, where it is recorded, and `spec_as_begun`. Setups, matrices and the mark of a mixed game follow from its record.
"""

import re
from dataclasses import replace

from runner.players.llm.replies import NoAnswer
from runner.players.llm.values import Json
from runner.players.spec import ModelSpec
from shared_scoring.setups import body_digest
from shared_scoring.transcript import Model, ModelSettings

BAD_REQUEST = (400, 404, 422)

# The reasoning effort is not among them: without it, the board would count the run as another model's.
_DISPENSABLE = ("temperature", "top_p", "tool_choice", "response_format")
_REFUSAL = re.compile(r"support|invalid|allow|permit|must|only|unknown|unrecogni|deprecated|incompatible|may not", re.I)


def spec_as_begun(spec: ModelSpec, begun: Model) -> ModelSpec:
    """With the mode and sampling of a game's first line. A setting of which only a digest is kept stays as it is."""
    settings = begun.settings or ModelSettings()
    return replace(
        spec,
        mode=begun.mode,
        temperature=spec.temperature if settings.temperature is None else settings.temperature,
        top_p=settings.top_p,
        max_tokens=settings.max_tokens or spec.max_tokens,
        extra_body=spec.extra_body if settings.extra_body else {},
    )


class Parameters:
    def __init__(self, spec: ModelSpec) -> None:
        self._values: Json = {"model": spec.model_id, "temperature": spec.temperature, "max_tokens": spec.max_tokens}
        self._extra_body, self._extra_digest = spec.extra_body, body_digest(spec.extra_body)
        if spec.top_p is not None:
            self._values["top_p"] = spec.top_p
        if spec.reasoning_effort:
            self._values["reasoning_effort"] = spec.reasoning_effort
        if spec.mode == "json":
            self._values["response_format"] = {"type": "json_object"}
        else:  # only ever a string: https://github.com/lmstudio-ai/lmstudio-bug-tracker/issues/670
            self._values["tool_choice"] = "auto"

    @property
    def settings(self) -> ModelSettings:
        values = self._values
        return ModelSettings(
            temperature=values.get("temperature"),
            max_tokens=values.get("max_tokens", values.get("max_completion_tokens")),
            reasoning_effort=values.get("reasoning_effort"),
            tool_choice=values.get("tool_choice"),
            top_p=values.get("top_p"),
            extra_body=self._extra_digest,
        )

    def for_request(self, *, call_required: bool) -> Json:
        required = call_required and "tool_choice" in self._values
        return self._extra_body | self._values | ({"tool_choice": "required"} if required else {})

    def give_up(self, name: str) -> None:
        value = self._values.pop(name, None)
        if name == "max_tokens" and value:
            self._values["max_completion_tokens"] = value

    def adapt(self, failure: NoAnswer) -> str | None:
        """The parameter that was changed, if the failure blames one that can be. Each changes only once.

        https://github.com/griptape-ai/ComfyUI-Griptape/issues/312,
        https://github.com/gabrii/Cursor-Azure-GPT-5/issues/33, https://github.com/deepseek-ai/DeepSeek-R1/issues/836
        """
        if failure.status not in BAD_REQUEST:
            return None
        text = failure.text.lower().replace("tool choice", "tool_choice")
        refuses = bool(_REFUSAL.search(text))
        if "max_tokens" in self._values and refuses and "max_completion_tokens" in text:
            self.give_up("max_tokens")
            return "max_tokens"
        for name in _DISPENSABLE:
            if name in self._values and (failure.param == name if failure.param else refuses and name in text):
                self.give_up(name)
                return name
        return None
