"""Render the messages that a model is sent from a folder of Jinja templates, and describe the actions as its tools."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, StrictUndefined, TemplateNotFound, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment
from msgspec.structs import replace

from runner.faults import RunnerFault
from runner.players.llm.samples import sample_turns
from runner.players.llm.values import Json
from shared_scoring.actions import ACTIONS, NOTES_LIMIT, ActionSpec
from shared_scoring.catalog.blinds import TAGS
from shared_scoring.catalog.cards import EDITIONS, ENHANCEMENTS, HANDS, RANKS, SEALS, SUIT_NAMES
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.catalog.shop import VOUCHERS
from shared_scoring.phases import BLIND_SELECT, HAND, PACK, ROUND_EVAL, SHOP, WITH_BLIND
from shared_scoring.recall.full_texts import FullTexts
from shared_scoring.referee.turn import Turn
from shared_scoring.text.encoding import UnreadableText, decode_text
from shared_scoring.transcript.schema import Chips, PokerHand, State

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
_RULES = {"enhancements": ENHANCEMENTS, "editions": EDITIONS, "seals": SEALS, "notes_limit": NOTES_LIMIT}
_SCHEMAS: dict[str, Json] = {
    "index": {"type": "integer"},
    "indices": {"type": "array", "items": {"type": "integer"}},
    "flag": {"type": "boolean"},
}
_NOTES = {"type": "string", "description": f"Replaces your notes for later turns. At most {NOTES_LIMIT} characters."}


class Prompt:
    """A set of templates, tried on every phase when it is made. They may be a stranger's, hence the sandbox."""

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
        """Return the tools that go with the messages. They follow the templates, so that one hash is one request."""
        return turn.available_actions if "available_actions" in self._variables else turn.state.legal_actions

    def messages(self, turn: Turn, mode: str, *, again: bool = False) -> Messages:
        """Render a turn's system and user messages. `again` is for the second request, after an answer without a
        call.
        """
        if turn.state.state not in _PHASES:
            raise RunnerFault(f"there is no move to ask for in the phase {turn.state.state}")
        context = _context_of(turn, mode)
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
    """Load a folder of templates, or with None the built-in one. Later edits do not reach the prompt that is
    returned.
    """
    return _built_in() if prompt_dir is None else _compiled(_sources(prompt_dir))


def render(turn: Turn, mode: str, prompt_dir: Path | None = None) -> Messages:
    """Return the messages of a turn's first request. The same turn, mode and templates always give the same ones."""
    return load_prompt(prompt_dir).messages(turn, mode)


def _tool(action: ActionSpec) -> Json:
    properties = {each.name: _SCHEMAS[each.kind] | {"description": each.text} for each in action.arguments}
    parameters: Json = {"type": "object", "properties": properties | {"notes": _NOTES}}
    if required := [each.name for each in action.arguments if each.required]:
        parameters["required"] = required
    return {"type": "function", "function": {"name": action.name, "description": action.text, "parameters": parameters}}


_TOOLS = {name: _tool(action) for name, action in ACTIONS.items()}


def tools_for(names: Iterable[str]) -> list[Json]:
    """Return these actions as function tools, in the form that chat completions takes."""
    return [_TOOLS[name] for name in names if name in _TOOLS]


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


def _context_of(turn: Turn, mode: str) -> dict[str, Any]:
    """Return all that a template is given. What is withheld here, no prompt can show."""
    state = replace(turn.state, seed="", poker_hands=_known_hands(turn.state))
    if state.state not in WITH_BLIND:
        state = replace(state, blind=None, score=Chips(state.score.chips, 0))
    memory, stakes = turn.memory, list(STAKES)
    handicaps = stakes[1 : stakes.index(state.stake) + 1] if state.stake in STAKES else []
    return _RULES | {
        "mode": mode,
        "state": state,
        "target_ante": turn.target_ante,
        "notes": turn.notes,
        "last_error": turn.last_error,
        "refused": turn.refused,
        "counts": turn.counts,
        "full_text": FullTexts(state, turn.counts),
        "actions": [ACTIONS[name] for name in state.legal_actions if name in ACTIONS],
        "blinds": [state.blinds.small, state.blinds.big, state.blinds.boss] if state.blinds else [],
        "deck_text": DECKS[state.deck].text if state.deck in DECKS else "",
        "stake_texts": [STAKES[stake].text for stake in handicaps],
        "vouchers": [VOUCHERS[key] for key in sorted(state.used_vouchers) if key in VOUCHERS],
        "deck_size": len((state.deck_cards or "").split()),
        "deck": _deck((state.deck_cards or "").split()),
        "available_actions": [ACTIONS[name] for name in turn.available_actions if name in ACTIONS],
        "memory": memory,
        "unseen": _deck(memory.unseen.cards) if memory.unseen else {},
        "tags": [(TAGS[name], count) for name, count in Counter(memory.tags or ()).items()],
        "rarities": turn.rarities,
        "planets": turn.planets,
    }


def _known_hands(state: State) -> tuple[PokerHand, ...]:
    """Return the poker hands that a player can see, strongest first. The game's own order comes from a hash table."""
    hands = {hand.name: hand for hand in state.poker_hands}
    return tuple(
        hands[name] for name, kind in HANDS.items() if name in hands and (hands[name].played or not kind.secret)
    )


def _deck(entries: Sequence[str]) -> dict[str, list[tuple[str, int]]]:
    """Count a deck's cards by suit, from the Ace down."""
    suits: dict[str, list[tuple[str, int]]] = {name: [] for name in SUIT_NAMES.values()}
    for entry, count in sorted(Counter(entries).items(), key=_ace_first):
        suit, card = (SUIT_NAMES[entry[0]], entry[2:]) if entry[0] in SUIT_NAMES else ("No suit", entry)
        suits.setdefault(suit, []).append((card.replace("m_stone", "STONE"), count))
    return {suit: cards for suit, cards in suits.items() if cards}


def _ace_first(counted: tuple[str, int]) -> tuple[int, str]:
    entry = counted[0]
    return -RANKS.index(entry[2]) if entry[2:3] in RANKS else 0, entry
