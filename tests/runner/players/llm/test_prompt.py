"""What a model is shown, and what happens to a folder of other templates."""

import shutil
import subprocess
import sys

import pytest
from msgspec.structs import replace

from runner.faults import RunnerFault
from runner.players.llm import ModelPlayer, render
from runner.players.llm.prompt import BUILT_IN
from shared_scoring.phases import HAND, PACK, ROUND_EVAL, SHOP
from shared_scoring.transcript.schema import Card
from tests.providers import in_turn, scripted_provider
from tests.runner.players.llm.turns import PLAY, decide, spec_for, turn_in, turns


def shown(turn, mode="tools", **changes):
    return render(replace(turn, state=replace(turn.state, **changes)), mode)[1]["content"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUILT_IN, tmp_path / "prompts")


@pytest.mark.parametrize("mode", ["tools", "json"])
def test_every_turn_shows_its_actions_and_things_but_not_the_seed(mode):
    assert len({turn.state.state for turn in turns()}) == 5
    for turn in turns():
        state, text = turn.state, shown(turn, mode)
        shop = (*state.shop.cards, *state.shop.vouchers, *state.shop.packs) if state.shop else ()
        things = (*state.jokers, *state.consumables, *shop, *(state.pack.cards if state.pack else ()))
        assert all(word in text for word in (*turn.available_actions, *(card.effect or "" for card in things)))
        assert state.seed not in text
    assert len({render(turn, mode)[0]["content"] for turn in turns()}) == 1  # so that providers can cache it


def test_render_gives_what_was_sent():
    assert decide(PLAY)[1].requests[0]["messages"] == render(turn_in(), "tools")


def test_hands_are_in_order_of_strength_and_secret_ones_wait_to_be_played():
    hands = turn_in().state.poker_hands
    assert shown(turn_in()) == shown(turn_in(), poker_hands=hands[::-1])
    text = shown(turn_in(), poker_hands=tuple(replace(hand, played=int(hand.name == "Flush Five")) for hand in hands))
    assert text.index("Flush Five") < text.index("Straight Flush") < text.index("High Card")
    assert "Flush House" not in text


def test_the_deck_is_counted_by_suit():
    text = shown(turn_in(), deck_cards="H_5:GLASS:RED_SEAL S_2 S_A S_A m_stone:FOIL")
    assert "5 cards when this round began" in text
    assert "- Spades: A(x2) 2\n- Hearts: 5:GLASS:RED_SEAL\n- No suit: STONE:FOIL\n" in text


def test_a_face_down_card_shows_only_that_it_is_forced():
    card = Card(key="?", rank="?", sell_cost=0, buy_cost=0, hidden=True, forced=True)
    assert "[0] face down, forced\n" in shown(turn_in(), hand_cards=(card,))


def test_notes_and_the_last_error_come_back_as_plain_text():
    text = shown(replace(turn_in(), notes="{{ state }} <b>", last_error="BAD_ARGS - too many"))
    assert text.endswith("{{ state }} <b>\n\n# Your last move was refused\nBAD_ARGS - too many")


def test_another_folder_replaces_the_prompt_but_cannot_show_what_is_withheld(folder):
    (folder / "turn.j2").write_text("{{ state.seed }}|{{ state.blind }}|{{ state.score.target }}", encoding="utf-16")
    for phase in (ROUND_EVAL, SHOP, PACK):
        assert render(turn_in(phase), "tools", folder)[1]["content"] == "|None|0"
    assert render(turn_in(HAND), "tools", folder)[1]["content"].endswith("|300")


@pytest.mark.parametrize(
    ("name", "source", "said"),
    [
        ("phases/pack.j2", None, "lacks phases/pack.j2"),
        ("lists.j2", None, "lacks lists.j2"),
        ("system.j2", b"{% if target_ante > 99 %}{% include 'late.j2' %}{% endif %}", "lacks late.j2"),
        ("phases/shop.j2", b"\n{% if %}", "phases/shop.j2, line 2"),
        ("phases/shop.j2", b"{% for card in state.shop.cards %}{{ card.price }}{% endfor %}", "shop.j2.*price"),
        ("retry.j2", b"caf\xe9", "retry.j2, line 1: not valid UTF-8"),
    ],
)
def test_a_bad_template_is_named_before_any_request(folder, name, source, said):
    (folder / name).unlink()
    if source:
        (folder / name).write_bytes(source)
    with scripted_provider(in_turn(PLAY)) as provider, pytest.raises(RunnerFault, match=said):
        ModelPlayer(spec_for(provider.base_url), prompt_dir=folder)
    assert provider.requests == []


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(RunnerFault, match="nowhere is not a folder"):
        render(turn_in(), "tools", tmp_path / "nowhere")


def test_the_sdk_is_not_imported_with_the_package():
    code = "import sys, runner.players.llm; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
