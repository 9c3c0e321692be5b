"""Make up turns of every phase, on which a prompt is tried before a model is paid to read it."""

from collections.abc import Iterator

from msgspec.structs import replace

from shared_scoring.actions import offered
from shared_scoring.game import Game
from shared_scoring.game.view import game_state
from shared_scoring.observe import deck_of, observe
from shared_scoring.phases import PACK, SHOP
from shared_scoring.recall.full_texts import Counts
from shared_scoring.recall.memory import LastMove, Memory
from shared_scoring.recall.rewards import Payout
from shared_scoring.recall.unseen import Unseen
from shared_scoring.referee.refused import RefusedMove
from shared_scoring.referee.turn import Turn
from shared_scoring.transcript.schema import Card, Pack, Shop

_PLAIN = Card(key="S_A", label="Base Card", set="DEFAULT", suit="S", rank="A", sell_cost=1, buy_cost=1)
_CARDS = (
    _PLAIN,
    replace(_PLAIN, enhancement="GLASS", edition="FOIL", seal="RED", effect="+11 chips", debuff=True, forced=True),
    Card(key="j_joker", label="Joker", set="JOKER", sell_cost=1, buy_cost=2, eternal=True, perishable=5, rental=True),
    Card(key="?", sell_cost=0, buy_cost=0, hidden=True),
    Card(key="c_pluto", label="Pluto", set="PLANET", sell_cost=1, buy_cost=3),
)
_MEMORY = Memory(
    last_move=LastMove(
        tool="play_hand",
        item="Joker",
        cards=("S_A", "H_5:GLASS", "m_stone", "?"),
        hand="Pair",
        chips=60,
        money=-2,
        gained=("Pluto",),
        lost=("Ice Cream",),
        deck_gained=("S_A:GLASS",),
        deck_lost=("S_A",),
        levels=(("Pair", 2),),
    ),
    tags=("Double Tag", "Double Tag", "Rare Tag"),
    unseen=Unseen(("H_5:GLASS", "S_A", "S_A", "m_stone"), 3),
    round_hands=("Pair",),
    round_discards=1,
    round_jokers=("j_joker",),
    picks_left=2,
    payout=Payout(4, (("Small Blind", 3), ("interest", 1))),
)


def sample_turns(phase: str) -> Iterator[Turn]:
    """Yield an empty turn and a full one, to reach both sides of a template's conditions."""
    raw = game_state(Game("SAMPLE", "RED", "GOLD").run)
    start = observe(raw, deck_of(raw))
    for cards, text, memory in (((), "", Memory()), (_CARDS, "Some text.", _MEMORY)):
        state = replace(
            start,
            state=phase,
            legal_actions=offered(phase),
            hand_cards=cards,
            jokers=cards,
            consumables=cards,
            used_vouchers=("v_overstock_norm",) if cards else (),
            shop=Shop(cards, cards, cards) if phase == SHOP else None,
            pack=Pack(cards) if phase == PACK else None,
        )
        yield Turn(
            state=state,
            target_ante=12,
            notes=text,
            last_error=text or None,
            refused=RefusedMove(text, is_call=phase != SHOP) if text else None,
            memory=memory,
            counts=Counts(),
        )
