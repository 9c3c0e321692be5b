"""The figures that complete a text, against the engine's own."""

import pytest
from msgspec.structs import replace

from runner.players.llm import render
from shared_scoring.catalog.blinds import TAGS
from shared_scoring.catalog.consumables import CONSUMABLES
from shared_scoring.recall.full_texts import Counts, FullTexts
from shared_scoring.transcript.schema import Blind, Card
from tests.remembered_games import eventful_game
from tests.runner.players.llm.turns import turn_in

COUNTS = Counts(hands_played=11, unused_discards=7, skips=2, last_used="Pluto", most_played=("Flush",))
BLIND = Blind(name="Small Blind", type="SMALL", score=300, status="SELECT")


def card(key, effect="Text.", index=0, **more):
    return Card(index=index, key=key, effect=effect, sell_cost=1, buy_cost=2, **more)


def texts(*jokers, counts=COUNTS):
    return FullTexts(replace(turn_in().state, jokers=jokers), counts)


def test_the_counts_are_the_engines():
    reached = []
    for number in range(12):
        for sitting, _ in eventful_game(number):
            run, counts = sitting.game.run, sitting.counts
            assert (counts.hands_played, counts.skips) == (run.hands_played, run.skips)
            assert counts.unused_discards == run.unused_discards
            assert counts.last_used == (run.last_consumable and CONSUMABLES[run.last_consumable].name)
            assert run.most_played in (counts.most_played or ("High Card",))
        reached.append(counts)
    assert all(any(getattr(counts, name) for counts in reached) for name in Counts.__struct_fields__)


@pytest.mark.parametrize(("tag", "dollars"), [("Garbage Tag", 7), ("Handy Tag", 11), ("Skip Tag", 15)])
def test_a_model_reads_what_a_tag_would_pay(tag, dollars):
    turn, blind = turn_in("BLIND_SELECT"), replace(BLIND, skip_tag=tag, skip_reward=TAGS[tag].text)
    turn = replace(turn, state=replace(turn.state, blinds=replace(turn.state.blinds, small=blind)), counts=COUNTS)
    assert f"{TAGS[tag].text} (now ${dollars})." in render(turn, "tools")[1]["content"]
    assert texts(counts=None).of_tag(blind) == TAGS[tag].text
    assert texts().of_tag(replace(blind, skip_reward="The real game's $3")) == "The real game's $3"


def test_a_real_bosss_blanks_are_filled_in():
    wheel, ox = (replace(BLIND, name=name, effect="#1#") for name in ("The Wheel", "The Ox"))
    assert "1 in 7" in texts(card("j_oops", debuff=True)).of_blind(wheel)
    assert "4 in 7" in texts(card("j_oops"), card("j_oops")).of_blind(wheel)
    assert texts().of_blind(ox).endswith("$0: Flush")
    assert texts(counts=Counts(most_played=("Flush", "Pair"))).of_blind(ox).endswith("$0: Flush or Pair")
    assert texts(counts=None).of_blind(ox).endswith("$0")
    assert texts().of_blind(replace(ox, effect="Not a Pair")) == "Not a Pair"


def test_a_real_card_says_what_the_screen_draws_beside_its_words():
    assert "+23" in texts().of_card(card("j_misprint", "  +"))
    assert texts().of_card(card("c_fool")) == "Text. (now: Pluto)"
    assert texts(counts=Counts()).of_card(card("c_fool")) == "Text. (now: none)"
    assert texts(counts=None).of_card(card("c_fool")) == "Text."


@pytest.mark.parametrize(("key", "now"), [("j_joker", " (now: Joker)"), ("j_egg", " (now: nothing)"), ("?", "")])
def test_a_copier_names_what_it_copies_unless_that_is_face_down(key, now):
    blueprint, brainstorm = card("j_blueprint"), card("j_brainstorm", index=1)
    assert texts(blueprint, card(key, index=1, hidden=key == "?")).of_card(blueprint) == f"Text.{now}"
    assert texts(card(key), brainstorm).of_card(brainstorm) == f"Text.{now}"
    assert texts(blueprint, card(key, index=1)).of_card(card("j_blueprint")) == "Text."  # its twin in a shop


def test_the_engines_cards_and_bosses_need_nothing_added():
    for number in range(4):
        for sitting, _ in eventful_game(number):
            state = sitting.seat.state
            full = FullTexts(state, sitting.counts)
            assert all(full.of_card(each) == each.effect for each in (*state.jokers, *state.consumables))
            assert full.of_blind(state.blinds.boss) == state.blinds.boss.effect
