"""What a review names as the cause of a loss, and when it says that the player fell behind."""

from functools import cache

import pytest

from runner.terminal.review_lines import review_lines
from shared_scoring.actions import Act, parse_act
from shared_scoring.game import Game
from shared_scoring.review import review
from shared_scoring.review.reruns import Offer, fork_at, offers_left, saved_by_using, saving_jokers
from tests.faulty_players import FAULTS, GREEDY, never_buying
from tests.keyed_games import hosted_transcript, keyed_seed
from tests.shared_scoring.game.tabletop import Table


@cache
def reviewed(number, decide):
    game = hosted_transcript(number, decide)
    return game, review(game)


def codes(result):
    return [cause.code for cause in result.summary.causes]


@pytest.mark.parametrize(
    ("fault", "number", "shown_by"),
    [
        ("weak_plays", 0, "play_hand"),
        ("weak_plays", 2, "play_hand"),
        ("thrown_game", 3, "play_hand"),
        ("unused_discards", 2, "play_hand"),
        ("unspent_money", 2, "next_round"),
        ("unused_consumables", 0, "play_hand"),
    ],
)
def test_a_planted_fault_that_lost_the_game_is_its_cause(fault, number, shown_by):
    game, result = reviewed(number, FAULTS[fault])
    assert (codes(result), game.moves[result.summary.causes[0].move].tool) == ([fault], shown_by)


@pytest.mark.parametrize(
    ("decide", "number", "unused", "amount"),
    [(GREEDY, 0, "money", 32), (FAULTS["unused_discards"], 1, "discards", 4)],
)
def test_what_would_not_have_saved_the_game_is_only_a_fact(decide, number, unused, amount):
    summary = reviewed(number, decide)[1].summary
    assert [(cause.code, cause.move) for cause in summary.causes] == [("outscored", None)]
    assert getattr(summary.unused, unused) == amount and str(amount) in summary.facts[-1]


def test_the_joker_that_is_named_really_saves_the_game():
    transcript, result = reviewed(2, never_buying)
    [cause] = result.summary.causes
    game = Game(keyed_seed(2), keyed=True)
    for index, move in enumerate(transcript.moves):
        if index == cause.move:
            [named] = [card for card in move.state.shop.cards if card.label in cause.message]
            game.apply(Act("shop_buy", card=named.index))
        if index <= cause.move or game.run.phase != "ROUND_EVAL":
            game.apply(parse_act(move.tool, move.args))
    assert (game.run.phase, game.run.round_number) == ("ROUND_EVAL", transcript.final_state.round)


def test_a_player_that_never_buys_is_told_so_even_where_no_joker_would_have_saved_it():
    game, result = reviewed(0, never_buying)
    assert (codes(result), result.summary.bought_nothing) == (["outscored"], True)
    assert "It bought nothing in 5 shops." in review_lines(game, result, explain=False)
    assert not reviewed(0, GREEDY)[1].summary.bought_nothing


def test_it_fell_behind_where_its_best_hand_stayed_under_half_of_the_target():
    game, result = reviewed(0, GREEDY)
    assert [ante.target for ante in result.pace] == [600, 1600, 4000, 10000, 22000, 40000]
    assert [ante.chips for ante in result.pace] == [632, 3680, 5700, 9843, 16856, 19836]
    assert result.summary.fell_behind == 6
    assert any("19,836" in line and "40,000" in line for line in review_lines(game, result, explain=False))
    recovered = reviewed(3, GREEDY)[1]
    assert ([ante.ante for ante in recovered.pace if ante.behind], recovered.summary.fell_behind) == ([6, 8], 8)
    assert reviewed(2, FAULTS["unused_discards"])[1].summary.fell_behind is None


def last_hand(table, target):
    """A fork before a last hand of one card, which scores at most 16 without help."""
    fork = fork_at(table.start().set(hands_left=1, target=target).game, 0)
    fork.acts.append(Act("play_hand", cards=(0,)))
    return fork


@pytest.mark.parametrize(("money", "target", "needed"), [(9, 50, 1), (9, 300, 2), (7, 300, 0), (9, 900, 0)])
def test_jokers_count_together_only_as_far_as_the_money_went(money, target, needed):
    offers = [Offer(0, joker, 4, money) for joker in Table("joker blue_joker").run.jokers]
    assert len(saving_jokers(last_hand(Table(), target), offers)) == needed


def test_a_joker_is_not_passed_over_without_the_room_or_the_money():
    def offers(jokers, money):
        table = Table(jokers).shop().set(money=money)
        table.run.shop.cards = Table("joker").run.jokers
        return len(offers_left(table.run, 0))

    assert (offers("", 2), offers("", 1), offers("joker " * 5, 50)) == (1, 0, 0)


@pytest.mark.parametrize(("held", "saves"), [("pluto", True), ("empress", True), ("mars", False), ("death", False)])
def test_a_consumable_counts_only_if_it_covers_the_shortfall(held, saves):
    table = Table().hold(held)
    assert saved_by_using(last_hand(table, 30), table.run.consumables[0]) == saves
