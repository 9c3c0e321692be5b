"""The messages that a model is sent, from a folder of Jinja templates."""

import hashlib
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from runner.faults import RunnerFault
from runner.players.llm.context import context_of
from runner.players.llm.samples import sample_turns
from runner.players.llm.tools import tools_for
from shared_scoring.actions import ACTIONS
from shared_scoring.phases import BLIND_SELECT, HAND, PACK, ROUND_EVAL, SHOP
from shared_scoring.referee.turn import Turn
from shared_scoring.text.encoding import UnreadableText, decode_text

Messages = list[dict[str, str]]

BUILT_IN = Path(__file__).resolve().parents[2] / "prompts"
_SYSTEM, _TURN, _RETRY = "system.j2", "turn.j2", "retry.j2"
_PHASES = {
    BLIND_SELECT: "phases/blind_select.j2",
    HAND: "phases/hand.j2",
    ROUND_EVAL: "phases/round_eval.j2",
    SHOP: "phases/shop.j2",
    PACK: "phases/pack.j2",
}


class Prompt:
    """Templates by name, all tried on every phase at once. They may be a stranger's, hence the sandbox."""

    def __init__(self, sources: dict[str, str]) -> None:
        templates = sorted((name, re.sub(r"\r\n?", "\n", source)) for name, source in sources.items())
        self.hash = f"sha256:{hashlib.sha256(json.dumps([templates, tools_for(ACTIONS)]).encode()).hexdigest()}"
        self._jinja = SandboxedEnvironment(
            loader=DictLoader(sources), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        self._jinja.filters["number"] = _number
        needed = [_SYSTEM, _TURN, _RETRY, *_PHASES.values()]
        self._variables: set[str] = set()
        for name, source in sources.items():
            try:
                self._jinja.get_template(name)
                parsed = self._jinja.parse(source)
                needed += filter(None, meta.find_referenced_templates(parsed))
                self._variables |= meta.find_undeclared_variables(parsed)
            except TemplateSyntaxError as error:
                raise RunnerFault(f"the prompt template {name}, line {error.lineno}: {error.message}") from None
        if missing := sorted(set(needed) - set(sources)):
            raise RunnerFault(f"the prompt folder lacks {', '.join(missing)}")
        for phase in _PHASES:
            for turn in sample_turns(phase):
                for mode in ("tools", "json"):
                    self.messages(turn, mode, again=True)

    def offered(self, turn: Turn) -> tuple[str, ...]:
        """The tools that go with the messages. They follow the templates, so that one hash is one request."""
        return turn.available_actions if "available_actions" in self._variables else turn.state.legal_actions

    def messages(self, turn: Turn, mode: str, *, again: bool = False) -> Messages:
        """`again` is for the second request, after an answer without a call."""
        if turn.state.state not in _PHASES:
            raise RunnerFault(f"there is no move to ask for in the phase {turn.state.state}")
        context = context_of(turn, mode)
        context["phase_part"] = self._text(_PHASES[turn.state.state], context)
        parts = [self._text(name, context) for name in ([_TURN, _RETRY] if again else [_TURN])]
        return [
            {"role": "system", "content": self._text(_SYSTEM, context)},
            {"role": "user", "content": "\n\n".join(parts)},
        ]

    def _text(self, name: str, context: dict[str, Any]) -> str:
        try:
            return self._jinja.get_template(name).render(context).strip()
        except TemplateNotFound as error:
            raise RunnerFault(f"the prompt folder lacks {error.name}, which {name} needs") from None
        except Exception as error:  # a template's expressions can raise anything
            raise RunnerFault(f"the prompt template {name} cannot be rendered: {error}") from None


def load_prompt(prompt_dir: Path | None = None) -> Prompt:
    """The folder as it is now. Later edits do not reach the prompt that is returned."""
    return _built_in() if prompt_dir is None else _compiled(_sources(prompt_dir))


def render(turn: Turn, mode: str, prompt_dir: Path | None = None) -> Messages:
    """A turn's first request. The same turn, mode and templates always give the same messages."""
    return load_prompt(prompt_dir).messages(turn, mode)


@lru_cache(maxsize=1)
def _built_in() -> Prompt:
    return _compiled(_sources(BUILT_IN))


@lru_cache(maxsize=8)
def _compiled(sources: tuple[tuple[str, str], ...]) -> Prompt:
    return Prompt(dict(sources))


def _sources(folder: Path) -> tuple[tuple[str, str], ...]:
    if not folder.is_dir():
        raise RunnerFault(f"{folder} is not a folder of prompts")
    sources = []
    for path in sorted(folder.rglob("*.j2")):
        relative = path.relative_to(folder)
        if any(part.startswith(".") for part in relative.parts):  # which the code hash leaves out
            continue
        name = relative.as_posix()
        try:
            sources.append((name, decode_text(path.read_bytes())))
        except OSError as error:
            raise RunnerFault(f"the prompt template {name} cannot be read: {error.strerror}") from None
        except UnreadableText as error:
            raise RunnerFault(f"the prompt template {name}, {error}") from None
    return tuple(sources)


def _number(value: float) -> str:
    return f"{value:.14g}"
