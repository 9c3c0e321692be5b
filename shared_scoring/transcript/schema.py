"""The transcript: Evalatro's schema version 1, plus optional fields of ours.

These types say only what is well formed. Whether a game could have happened is for `checks` to say.
Unknown fields are ignored, as Evalatro ignores them.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from shared_scoring.actions import Act, act_or_none

MAX_MOVES = 5_000
MAX_CARDS = 500
MAX_NAMES = 200
LONGEST_NAME = 120
LONGEST_ID = 200
DEFAULT_TARGET_ANTE = 12

# Release 0.5.0 recorded no prompt hash. These are its code hash and its built-in prompt's.
_FIRST_CODE = "sha256:8d90f96058583ed5ff60272db5a2ae623d8acd0b5b986470b09c9e30be0475ea"
_FIRST_PROMPT = "sha256:079c15fcbc252c9c3899146b4c7b9cd693ee72917dc3b0217991d6c0019d8179"

T = TypeVar("T")

# Whole numbers that JavaScript, a float and PostgreSQL's bigint all hold exactly.
LARGEST_INT = 2**53
Int = Annotated[int, Meta(ge=-LARGEST_INT, le=LARGEST_INT)]
Name = Annotated[str, Meta(max_length=LONGEST_NAME)]
Id = Annotated[str, Meta(max_length=LONGEST_ID)]
# The game's own words. A model's words have no limit but the body's, since no reply may cost a run.
Text = Annotated[str, Meta(max_length=10_000)]
Names = Annotated[tuple[Id, ...], Meta(max_length=MAX_NAMES)]
TargetAnte = Annotated[int, Meta(ge=1, le=1_000)]
GameKind = Literal["real", "practice", "hosted"]
Abandonment = Literal["resigned", "expired"]


def _always(default: T) -> T:
    """Declare a field that may be missing when read, but is written even at its default, as Evalatro writes it."""
    return field(default_factory=lambda: default)


class _Seen(Struct, frozen=True, omit_defaults=True, gc=False):
    """Part of what a player saw. These keep Evalatro's snake_case names."""


class _Sent(Struct, frozen=True, omit_defaults=True, rename="camel"):
    """Part of the envelope around the states."""


class Card(_Seen, frozen=True, kw_only=True, cache_hash=True):
    """A playing card, joker, consumable, voucher or pack. Face down, its key, suit and rank are `?`."""

    index: Int = _always(0)
    key: Id
    label: Text = _always("")
    set: Text = _always("")
    suit: Id | None = _always("")
    rank: Id | None = _always("")
    enhancement: Id | None = _always(None)
    edition: Id | None = _always(None)
    seal: Id | None = _always(None)
    sell_cost: Int
    buy_cost: Int
    effect: Text | None = None
    eternal: bool | None = None
    perishable: Int | bool | None = None
    rental: bool | None = None
    hidden: bool | None = None
    debuff: bool | None = None
    forced: bool | None = None  # ours: Cerulean Bell adds it to every play and discard


Cards = Annotated[tuple[Card, ...], Meta(max_length=MAX_CARDS)]


class Blind(_Seen, frozen=True, kw_only=True):
    """A blind as it was shown. `score` is its target."""

    name: Id
    type: Id
    score: float
    status: Id
    effect: Text | None = None
    skip_tag: Id | None = None
    skip_reward: Text | None = None


class Blinds(_Seen, frozen=True):
    small: Blind
    big: Blind
    boss: Blind


class Chips(_Seen, frozen=True):
    """The round's chips so far, and its target."""

    chips: float
    target: float


class Shop(_Seen, frozen=True):
    cards: Cards = _always(())
    vouchers: Cards = _always(())
    packs: Cards = _always(())


class Pack(_Seen, frozen=True):
    cards: Cards = _always(())


class PokerHand(_Seen, frozen=True):
    """A poker hand's level, with its chips and mult."""

    name: Id
    level: Int
    chips: float
    mult: float
    played: Int | None = None  # ours


class State(_Seen, frozen=True, kw_only=True):
    """Exactly what the player saw: no draw pile and no face-down card."""

    state: Id
    ante: Int
    round: Int
    money: Int
    deck: Id
    stake: Id
    seed: Id
    won: bool = _always(False)
    blind: Blind | None = _always(None)
    blinds: Blinds | None = None
    score: Chips
    hands_left: Int
    discards_left: Int
    reroll_cost: Int
    # balatrobot writes an empty map as a list.
    used_vouchers: Annotated[dict[Id, Any], Meta(max_length=MAX_NAMES)] | Names = _always(())
    hand_cards: Cards
    jokers: Cards
    consumables: Cards
    shop: Shop | None = None
    pack: Pack | None = None
    poker_hands: Annotated[tuple[PokerHand, ...], Meta(max_length=MAX_NAMES)]
    legal_actions: Names = _always(())
    # Ours.
    joker_slots: Int | None = None
    consumable_slots: Int | None = None
    # Every card owned, as when the round began, sorted and parted by spaces: `S_A H_5:GLASS:FOIL:RED_SEAL m_stone`.
    deck_cards: Annotated[str, Meta(max_length=100_000)] | None = None


class Served(_Sent, frozen=True, kw_only=True):
    """Ours: who answered, on the provider's word. It shapes no score, entry or run hash."""

    model: str | None = None  # often a dated snapshot
    provider: str | None = None  # behind a router
    fingerprint: str | None = None


class Move(_Sent, frozen=True, kw_only=True):
    """One decision and the state before it. Usage that the provider did not report is None, never zero."""

    step: Int | None = None
    ts: float | None = None
    state: State
    # A refused move's tool is whatever the model invented, so it is not capped as Evalatro's server caps it.
    tool: str
    args: Any = None
    reasoning: str | None = None
    illegal: str | None = _always(None)
    finish_reason: str | None = None
    diagnostic: dict[str, Any] | None = None
    tokens_in: Int | None = None
    tokens_out: Int | None = None
    cost_usd: float | None = None
    # Ours.
    tokens_cached: Int | None = None  # of `tokens_in`
    tokens_reasoning: Int | None = None  # of `tokens_out`
    served: Served | None = None

    @property
    def refused(self) -> bool:
        return bool(self.illegal)


class ModelSettings(_Sent, frozen=True, kw_only=True):
    """Ours: the settings that the provider really accepted."""

    temperature: float | None = None
    max_tokens: Int | None = None
    reasoning_effort: Name | None = None
    tool_choice: Name | None = None
    top_p: float | None = None
    extra_body: Name | None = None  # only its digest, since it may hold secrets
    preset: Name | None = None  # its name, where another preset has the same model id and settings at another server


class Model(_Sent, frozen=True, kw_only=True):
    """The player that made the moves, and how it was set up."""

    name: Name
    base_url_host: Id = field(name="baseURLHost")
    model_id: Id
    mode: Literal["tools", "json"]
    settings: ModelSettings | None = None
    prompt_hash: Id | None = None  # ours: of the prompt templates and tool schemas
    mixed: bool = False  # ours: the setup changed during the game
    asked_settings: ModelSettings | None = None  # ours: those that the game began with, where `settings` differ

    def known_prompt(self, code_hash: str) -> str | None:
        """Return the hash of the prompt that the model read, if it is known.

        Release 0.5.0 recorded none, but only its model player had a token limit, and its code hash covers its prompt.
        """
        read_first = code_hash == _FIRST_CODE and self.settings and self.settings.max_tokens
        return self.prompt_hash or (_FIRST_PROMPT if read_first else None)


class Config(_Sent, frozen=True, kw_only=True):
    """The game that was played: its seed and track."""

    deck: Id
    stake: Id
    seed: Id
    target_ante: TargetAnte | None = None
    # Ours. Evalatro's runner knows only the real game.
    game: GameKind = "real"
    engine_version: Int | None = None  # of a practice or hosted game


class RunRecord(_Sent, frozen=True, kw_only=True):
    """The client's own account of the run. Only usage and times are taken on its word."""

    game_id: Id
    model: Id
    seed: Id
    deck: Id
    stake: Id
    target_ante: TargetAnte | None = None
    max_ante: Int
    final_round: Int
    final_money: Int
    won: bool
    outcome: Name
    score: float
    actions: Int
    illegal_actions: Int
    duration_ms: float
    tokens_in: Int
    tokens_out: Int
    cost_usd: float
    error: str | None = _always(None)
    ts: float
    final_state: State | None = None
    # Ours. Evalatro needs numbers above, so these say when a total lacks some moves' share.
    tokens_partial: bool = False
    cost_partial: bool = False


class ClientMeta(_Sent, frozen=True, kw_only=True):
    """The client's versions, and when it began and ended the game."""

    os: str | None = None
    runner_version: str | None = None
    node_version: str | None = None
    started_at: float | None = None
    ended_at: float | None = None


class Transcript(_Sent, frozen=True, kw_only=True, dict=True):
    """The document of one game: its player, every move with the state before it, and the client's summary."""

    schema_version: Literal[1]
    eval_version: Id
    code_hash: Id
    submitted_at: float
    submitter: Annotated[str, Meta(max_length=40)] | None = None
    model: Model
    config: Config
    run_record: RunRecord
    final_state: State | None = None
    final_state_derived: bool = False  # worked out by `runner import`, and seen by nobody
    abandoned: Abandonment | None = None  # ours: why a hosted game ended while it was still in play
    moves: Annotated[tuple[Move, ...], Meta(max_length=MAX_MOVES)]
    client_meta: ClientMeta

    def __post_init__(self) -> None:
        if not self.moves and not (self.config.game == "hosted" and self.abandoned and self.last_state):
            raise ValueError("Expected `array` of length >= 1 - at `$.moves`")

    @property
    def target_ante(self) -> int:
        """The ante that the run had to clear."""
        return self.config.target_ante or self.run_record.target_ante or DEFAULT_TARGET_ANTE

    @property
    def last_state(self) -> State | None:
        """The state after the last move, if the client kept it."""
        return self.final_state or self.run_record.final_state

    @cached_property
    def acts(self) -> Sequence[Act | None]:
        """What each move asked of the game, or None where that is malformed."""
        return [act_or_none(move.tool, move.args) for move in self.moves]

    def states(self) -> Iterator[State]:
        """Yield the state before each move, then the last state if there is one."""
        return chain(map(attrgetter("state"), self.moves), filter(None, [self.last_state]))


_WRITTEN_IN_FULL = 1e14  # the game writes larger numbers with an exponent


def as_played(state: State) -> State:
    """Return a decoded state with its numbers as the game gave them.

    Decoding turns the game's 300 into 300.0, which a template or a reply would print as it is.
    """
    blinds = state.blinds
    return replace(
        state,
        score=Chips(_whole(state.score.chips), _whole(state.score.target)),
        blind=state.blind and _blind(state.blind),
        blinds=blinds and Blinds(_blind(blinds.small), _blind(blinds.big), _blind(blinds.boss)),
        poker_hands=tuple(
            replace(hand, chips=_whole(hand.chips), mult=_whole(hand.mult)) for hand in state.poker_hands
        ),
    )


def _blind(blind: Blind) -> Blind:
    return replace(blind, score=_whole(blind.score))


def _whole(number: float) -> float:
    return int(number) if abs(number) < _WRITTEN_IN_FULL and number == int(number) else number
