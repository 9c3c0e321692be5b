"""The replay finds the switches of a game's Steamodded build, and holds them for the whole game."""

from itertools import count
from random import Random

import msgspec
import pytest
from msgspec.structs import asdict, replace

from shared_scoring.actions import PEEK, Act
from shared_scoring.builds import FIRST_ENGINE_RULES, PINNED_RULES, SWITCHES, Rules
from shared_scoring.game import Game, antes, pools
from shared_scoring.game.position import Position
from shared_scoring.replay.search import best_replayer
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.transcript.facts import facts_of
from tests.games import body_of, honest_body, judge, move_of, play, seen
from tests.player import random_moves

BUILDS = {
    "1221a": Rules("front", "suit_first", "after_shuffle"),
    "1531zeebee": Rules("front", "rank_first", "after_shuffle"),
    "1606b": Rules("suit_and_rank", "rank_first", "after_shuffle"),
    "1814a": Rules("front", "rank_first", "before_shuffle"),
    "untagged": Rules("suit_and_rank", "rank_first", "before_shuffle"),
}
SPECTRALS = ("c_familiar", "c_grim", "c_incantation", "c_sigil")


@pytest.fixture
def forced(monkeypatch):
    """Every run, the replay's too, opens with Magic Trick, Marble Joker and the Spectrals, and has targets of 1."""
    start_run = antes.start_run

    def start(run):
        start_run(run)
        run.vouchers, run.money = ("v_magic_trick",), 60
        run.jokers.append(pools.make_joker(run, "j_marble"))
        run.consumables = [pools.make_consumable(run, key) for key in Random(run.seed).sample(SPECTRALS, 4)]

    monkeypatch.setattr(antes, "start_run", start)
    monkeypatch.setattr(Position, "target", property(lambda run: 1, lambda run, target: None), raising=False)


@pytest.fixture
def attempts(monkeypatch):
    games = []
    monkeypatch.setattr(
        "shared_scoring.replay.replayer.Game", lambda *args, **options: games.append(options) or Game(*args, **options)
    )
    return games


def random_game(seed, rules, meddle=lambda run: None, **options):
    random = Random(seed)

    def choose(run):
        meddle(run)
        if run.phase == "SELECTING_HAND" and run.consumables and run.consumables[0].key in SPECTRALS:
            return [Act("use_consumable", consumable=0)]
        return [Act("shop_reroll")] * (run.phase == "SHOP" and run.money > 30) + [*random_moves(run, random)]

    return body_of(*play(Game(seed, rules=rules, **options), choose, target_ante=4))


def followed(body):
    transcript = decode_transcript(msgspec.json.encode(body))
    return best_replayer(transcript, facts_of(transcript.states()))


@pytest.mark.parametrize("build", BUILDS)
def test_each_builds_switches_are_found(forced, build):
    for number in range(4):
        replayer, difference = followed(random_game(f"BUILD{number}", BUILDS[build]))
        assert (difference, asdict(replayer.rules_met())) == (None, asdict(BUILDS[build]))


def test_the_first_engine_is_tried_where_the_version_has_a_say(forced, monkeypatch):
    start_run = antes.start_run

    def start(run):
        start_run(run)
        run.switches_met.add("engine")
        run.money += run.version

    monkeypatch.setattr(antes, "start_run", start)
    replayer, difference = followed(random_game("BUILD0", FIRST_ENGINE_RULES, version=1))
    assert (difference, replayer.variant) == (None, (FIRST_ENGINE_RULES, 1))


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_that_changes_half_way_is_a_difference(forced, attempts, switch):
    def meddle(run):
        if len(run.consumables) <= 2 if switch == "spectral" else run.round_number >= 2:
            run.rules = replace(PINNED_RULES, **{switch: SWITCHES[switch][1]})

    assert followed(random_game("BUILD1", PINNED_RULES, meddle))[1]
    assert len(attempts) <= 9


def hidden_stale_payout(seed):
    """A game whose second cash-out answers early and pays the first round's due, if its shop alone has a card."""
    game, early, moves, dues = Game(seed, rules=Rules(shop_card="suit_and_rank")), [], [], []
    game.run.before_late_effect = lambda: early.append(seen(game))
    a_round = [Act("select_blind"), Act("play_hand", cards=(0,)), Act("cash_out")]
    for act in [*a_round, Act("next_round"), *a_round]:
        moves.append(move_of(seen(game), act))
        met_before = "shop_card" in game.run.switches_met
        game.apply(act)
        dues += [game.run.round.payout] * (act.tool == "cash_out")
    if met_before or "shop_card" not in game.run.switches_met:
        return None
    game.run.money += dues[0] - dues[1]
    return body_of([*moves, {"state": early[-1], "tool": PEEK, "args": {}}], seen(game))


def test_a_switch_and_a_hidden_stale_payout_that_show_in_the_same_state(forced, monkeypatch):
    monkeypatch.setattr(
        Position, "tag_pack_opened", property(lambda run: True, lambda run, opened: None), raising=False
    )
    replayer, difference = followed(next(filter(None, map(hidden_stale_payout, map("BOTH{}".format, count())))))
    assert (difference, replayer.rules_met().shop_card) == (None, "suit_and_rank")
    assert [note.code for note in replayer.notes] == ["stale_payout"]


@pytest.mark.parametrize("lie", [0, 1])
def test_a_game_that_meets_no_switch_is_followed_once(attempts, lie):
    body = honest_body()
    body["finalState"]["score"]["chips"] += lie
    verdict = judge(body)
    assert (verdict.evidence == "replayed", msgspec.to_builtins(verdict.rules), len(attempts)) == (not lie, {}, 1)
