"""The prompt shows all that a player knows and nothing that it cannot, at little more than its former length."""

import hashlib
import json
from copy import deepcopy
from random import Random

import pytest
from msgspec.structs import replace

from runner.players.llm import render, tools_for
from runner.players.llm.prompt import load_prompt
from shared_scoring.catalog.blinds import BOSS_STAGE, BOSSES
from shared_scoring.game import Game, inventory, pools
from shared_scoring.transcript.schema import Card
from tests.keyed_games import keyed_seed
from tests.remembered_games import HostedGameState, eventful_game
from tests.runner.data.export.commands import FIRST_PROMPTS
from tests.runner.players.llm.turns import turn_in


def text_of(sitting):
    return render(sitting.turn, "tools")[1]["content"]


def test_a_round_as_it_reads():
    game = Game("BENCH01")
    game.run.blind_tags[0], game.run.levels["High Card"] = "Investment Tag", 6
    inventory.add_joker(game.run, pools.make_joker(game.run, "j_cloud_9"))
    game.run.consumables.append(pools.make_consumable(game.run, "c_jupiter"))
    sitting = HostedGameState(game)
    for tool in ("skip_blind", "select_blind", "discard", "play_hand"):
        assert sitting.make(tool, cards=[0])
    for words in (
        "Tag held, Investment Tag: The next boss you beat pays $25 more.",
        "## Cards not yet seen this round, sorted\n42 of your deck's 52 are left to draw.\n",
        "Played this round: High Card. Discards used: 1.",
        f". High Card scored {game.last_play.total:.0f} chips.",
        "Cloud 9 (uncommon joker)",
        "Raises Flush by one level, adding 15 chips and 2 mult",
        "# Legal actions\nplay_hand, discard, shop_sell, use_consumable, rearrange_hand\n",
    ):
        assert words in text_of(sitting)
    sitting.make("play_hand", cards=[0])
    assert "Your payout is $10: Big Blind $4, hands left $2, Cloud 9 $4." in text_of(sitting)


def test_a_debuffed_card_promises_no_chips():
    ace = Card(key="D_A", suit="D", rank="A", sell_cost=1, buy_cost=1, effect="+11 chips", debuff=True)
    turn = replace(turn_in(), state=replace(turn_in().state, hand_cards=(ace,)))
    assert "[0] A of Diamonds, debuffed: no chips or effects\n" in render(turn, "tools")[1]["content"]


@pytest.mark.parametrize("boss", ["The House", "The Mark", "The Wheel", "The Fish", "Amber Acorn", "The Hook"])
@pytest.mark.parametrize("number", range(2))
def test_games_that_differ_only_in_hidden_cards_give_the_same_prompts(boss, number):
    """The twin's jokers lie in another order, and the cards that the game never showed have changed places."""
    random, game = Random(number), Game(keyed_seed(number), keyed=True)
    run = game.run
    run.stage, run.blinds[BOSS_STAGE], run.statuses = BOSS_STAGE, BOSSES[boss], ["DEFEATED", "DEFEATED", "SELECT"]
    for key in ("j_golden", "j_rocket", "j_diet_cola"):
        inventory.add_joker(run, pools.make_joker(run, key))
    twin = deepcopy(game)
    # The card played is face up: a score would tell of one that was not.
    moves = [("select_blind", []), ("discard", [1, 6, 7]), ("play_hand", [0]), ("discard", [0, 5, 7])]

    def prompts(game, moves, shown):
        sitting = HostedGameState(game)
        for tool, cards in moves:
            assert sitting.make(tool, cards=cards)
            shown |= {card.key for card in sitting.seat.state.hand_cards}
            yield [render(sitting.turn, mode) for mode in ("tools", "json")]

    shown = set()
    expected = list(prompts(game, moves, shown))
    # The Mark's rule tells a face card from any other.
    for is_face in (True, False):
        hidden = [card for card in twin.run.cards if card.key not in shown and (card.rank in "JQK") == is_face]
        faces = [(card.suit, card.rank) for card in hidden]
        for card, face in zip(hidden, random.sample(faces, len(faces)), strict=True):
            card.change(*face, None)
    if boss == "Amber Acorn":
        twin.run.jokers.reverse()
    assert list(prompts(twin, moves, set())) == expected
    assert [card.key for card in twin.run.pile] != [card.key for card in run.pile]


@pytest.mark.parametrize("mode", ["tools", "json"])
def test_a_request_is_at_most_15_percent_longer_than_the_first_releases(mode):
    def length(prompt, turn):
        return len(
            json.dumps([prompt.messages(turn, mode), tools_for(prompt.offered(turn)) if mode == "tools" else ""])
        )

    turns = [sitting.turn for sitting, _ in eventful_game(1, 60) if sitting.seat.state.legal_actions]
    now, then = ([length(prompt, turn) for turn in turns] for prompt in (load_prompt(), load_prompt(FIRST_PROMPTS)))
    assert len(turns) == 60
    assert sum(now) <= 1.15 * sum(then)


def test_the_first_releases_templates_still_make_that_releases_request():
    """The digest is of what release 0.5.0 sent for this turn."""
    prompt, turn = load_prompt(FIRST_PROMPTS), turn_in()
    request = json.dumps([prompt.messages(turn, "tools"), tools_for(prompt.offered(turn))])
    assert hashlib.sha256(request.encode()).hexdigest()[:16] == "09f611cc6949989f"
