"""What is derived from a player's view, against the engine's truth and the real game's."""

from collections import Counter

import pytest
from msgspec.structs import replace

from shared_scoring.actions import parse_act
from shared_scoring.catalog.blinds import BOSS_STAGE, BOSSES
from shared_scoring.game import Game, inventory, pools
from shared_scoring.game.view import game_state
from shared_scoring.observe import deck_of, observe
from shared_scoring.phases import HAND, ROUND_EVAL
from shared_scoring.recall.memory import AT_START, LastMove, Memory, remember
from shared_scoring.transcript.schema import Move
from tests.recordings import RULES, evalatro_move
from tests.remembered_games import HostedGameState, eventful_game
from tests.shared_data import needs_shared, read_lines, shared_files


def check(memory, game, tool, raw):
    run = game.run
    assert list(memory.tags) == run.tags
    assert memory.picks_left == (run.pack and run.pack.picks)
    assert (memory.payout and memory.payout.total) == (run.round.payout if run.phase == ROUND_EVAL else None)
    if tool == "play_hand":
        assert (memory.last_move.hand, memory.last_move.chips) == (game.last_play.name, game.last_play.total)
    if run.phase == HAND:
        assert Counter(memory.round_hands) == run.round.plays
        assert memory.round_discards == run.round.discards_used
        pile, unseen = Counter(deck_of({"cards": raw["cards"]}).split()), Counter(memory.unseen.cards)
        assert memory.unseen.to_draw == pile.total()
        hides = run.on_boss and run.blinds[BOSS_STAGE].name in ("The House", "The Fish", "The Mark", "The Wheel")
        assert pile <= unseen if hides else pile == unseen


def sitting_with(*jokers, boss=None, deck="RED"):
    game = Game("MEMORY", deck)
    for key in jokers:
        inventory.add_joker(game.run, pools.make_joker(game.run, key))
    if boss:
        game.run.stage, game.run.blinds[BOSS_STAGE] = BOSS_STAGE, BOSSES[boss]
        game.run.statuses = ["DEFEATED", "DEFEATED", "SELECT"]
    sitting = HostedGameState(game)
    sitting.make("select_blind")
    return sitting


def test_it_is_the_engines_truth():
    tools = set()
    for number in range(14):
        for sitting, act in eventful_game(number):
            check(sitting.memory, sitting.game, act.tool, game_state(sitting.game.run))
            tools.add(act.tool)
    assert len(tools) == 11  # all but rearranging


@needs_shared
def test_it_is_the_real_games_truth():
    """The engine supplies the states that were not recorded, and the facts that balatrobot does not report."""
    for path in shared_files("recordings/llm")[::30]:
        head, *steps = read_lines(path)
        order = next(list(step["state"]["hands"]) for step in steps if step["state"])
        game = Game(head["seed"], head["deck"], head["stake"], order, rules=RULES["llm"])
        state, memory = observe(game_state(game.run)), AT_START
        for step in (step for step in steps if not step.get("refused")):
            tool, args = evalatro_move(step)
            game.apply(parse_act(tool, args))
            if stale := step.get("stale_payout"):
                game.run.money += stale["paid"] - stale["due"]
            raw = step["state"] or game_state(game.run)
            before, state = state, observe(raw, deck_of(raw))
            memory = remember(memory, Move(state=before, tool=tool, args=args), state)
            check(memory, game, tool, raw)


def test_a_card_drawn_face_down_stays_unseen_when_it_is_discarded():
    sitting = sitting_with(boss="The House")
    sitting.make("discard", cards=[0, 1, 2])
    assert (len(sitting.memory.unseen.cards), sitting.memory.unseen.to_draw) == (49, 41)
    assert sitting.memory.last_move == LastMove(tool="discard", cards=("?",) * 3)


def test_dnas_copies_were_not_drawn():
    sitting = sitting_with("j_blueprint", "j_dna", deck="CHECKERED")
    sitting.make("play_hand", cards=[0])
    assert (len(sitting.seat.state.hand_cards), len(sitting.memory.unseen.cards)) == (9, 44)


def test_tags_are_unknown_once_a_face_down_joker_may_have_been_diet_cola():
    sitting = sitting_with("j_diet_cola", "j_joker", boss="Amber Acorn")
    sitting.make("shop_sell", joker=0)
    assert (sitting.memory.tags, sitting.memory.last_move.item) == (None, "a face-down joker")


def test_a_refused_move_changes_nothing():
    sitting = sitting_with()
    memory = sitting.memory
    assert not sitting.make("discard", cards=[99])
    assert sitting.memory == memory


@pytest.mark.parametrize(("tool", "phase"), [("unseen", HAND), ("play_hand", "HAND_PLAYED")])
def test_nothing_is_known_after_a_move_that_was_not_seen_or_had_not_settled(tool, phase):
    sitting = sitting_with()
    state = sitting.seat.state
    assert (
        remember(sitting.memory, Move(state=state, tool=tool, args={"cards": [0]}), replace(state, state=phase))
        == Memory()
    )


@pytest.mark.parametrize(("key", "gained"), [("c_justice", [":GLASS"]), ("c_hanged_man", [])])
def test_the_last_move_says_what_became_of_a_card(key, gained):
    game = Game("MEMORY")
    game.run.consumables.append(pools.make_consumable(game.run, key))
    sitting = HostedGameState(game)
    sitting.make("select_blind")
    card = sitting.seat.state.hand_cards[0].key
    sitting.make("use_consumable", consumable=0, cards=[0])
    last = sitting.memory.last_move
    assert (last.deck_lost, list(last.deck_gained), last.lost) == ((card,), [card + mark for mark in gained], ())
