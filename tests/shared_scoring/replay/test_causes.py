"""Each cause is found in a game that was really played that way, and none is claimed for an altered figure."""

import copy
from itertools import count
from random import Random

import msgspec
import pytest

from shared_scoring.actions import Act
from shared_scoring.catalog.blinds import BOSSES
from shared_scoring.catalog.jokers import JOKERS, LEGENDARY
from shared_scoring.game import Game, antes, pools
from shared_scoring.protocol.replies import refusal_reply
from shared_scoring.replay.causes import LOCKABLE, LOCKABLE_TAGS
from shared_scoring.replay.search import Search
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.transcript.facts import facts_of
from tests.edits import EDITS, card, states_of
from tests.games import body_of, honest_body, judge, long_body, move_of, play, seen
from tests.player import sensible_moves
from tests.shared_data import SHARED, needs_shared


def difference_of(body):
    """Without the checks, as a runner follows a game in play."""
    transcript = decode_transcript(msgspec.json.encode(body))
    return Search(transcript).follow(facts_of(transcript.states()))


def sensible_game(seed, **options):
    random = Random(seed)
    return body_of(*play(Game(seed, **options), lambda run: sensible_moves(run, random), target_ante=3))


def scripted(seed, acts, **options):
    script = iter([act] for act in acts)
    return body_of(*play(Game(seed, **options), lambda run: next(script, None)))


def seeds():
    return map("CAUSE{}".format, count())


@needs_shared
def test_the_lockable_things_are_the_games():
    items, tags = (
        msgspec.json.decode((SHARED / "game-facts" / name).read_bytes()) for name in ("items.json", "tags.json")
    )
    drawn = {key: item for key, item in items.items() if item["set"] in ("Joker", "Voucher")}
    locked = {key for key, item in drawn.items() if item.get("unlocked") is False and item.get("rarity") != LEGENDARY}
    assert locked | {tag["name"] for tag in tags.values() if "requires" in tag} == LOCKABLE


def test_games_on_profiles_with_any_share_locked():
    places = set()
    for number in range(15):
        locked = Random(number).sample(sorted(LOCKABLE), (15, 40, len(LOCKABLE))[number % 3])
        if difference := judge(sensible_game(f"LOCK{number}", locked=frozenset(locked))).difference:
            assert difference.cause == "locked_profile", difference
            places.add(difference.field.partition("[")[0])
    assert places >= {"opening blind", "shop_cards", "pack"}


@pytest.mark.parametrize(
    ("key", "acts", "field"),
    [
        ("j_riff_raff", [Act("select_blind")], "jokers"),
        ("c_judgement", [Act("select_blind"), Act("use_consumable", consumable=0)], "jokers"),
        ("c_judgement", [Act("select_blind"), Act("use_consumable", consumable=0)], "discards_left"),  # Merry Andy
    ],
)
def test_a_locked_joker_that_a_card_would_have_made(monkeypatch, key, acts, field):
    def start(run, start_run=antes.start_run):
        start_run(run)
        run.jokers += [pools.make_joker(run, key)] if key in JOKERS else []
        run.consumables += [] if key in JOKERS else [pools.make_consumable(run, key)]

    monkeypatch.setattr(antes, "start_run", start)
    found = (difference_of(scripted(seed, acts, locked=LOCKABLE - LOCKABLE_TAGS)) for seed in seeds())
    assert next(each for each in found if each and each.field.startswith(field)).cause == "locked_profile"


def test_a_locked_voucher(monkeypatch):
    monkeypatch.setattr("shared_scoring.game.pools.REQUIRES", {})  # so that the first shop can offer an upgrade
    locked = frozenset(key for key in LOCKABLE if key.startswith("v_"))
    found = (difference_of(sensible_game(seed, locked=locked)) for seed in seeds())
    assert next(each for each in found if each and each.field == "shop_vouchers[0]").cause == "locked_profile"


def test_a_locked_tag_that_shows_only_by_what_its_stand_in_pays():
    tags = ((seed, Game(seed).run.blind_tags[0], Game(seed, locked=LOCKABLE).run.blind_tags[0]) for seed in seeds())
    seed = next(seed for seed, *pair in tags if pair == ["Foil Tag", "Economy Tag"])
    body = scripted(seed, [Act("skip_blind")], locked=LOCKABLE)
    for state in states_of(body):
        del state["blinds"]
        state["blind"].pop("skip_tag", None)
    difference = judge(body).difference
    assert (difference.field, difference.cause) == ("money", "locked_profile")


@pytest.mark.parametrize("all_blinds", [True, False])
def test_a_steamodded_that_draws_other_bosses(monkeypatch, all_blinds):
    def draw_boss(run):
        return run.rng.pick("boss", [boss for boss in reversed(BOSSES.values()) if boss.can_be_boss_of(run.ante)])

    with monkeypatch.context() as patch:
        patch.setattr(pools, "draw_boss", draw_boss)
        body = sensible_game("LONG6")
    for state in states_of(body):
        state["blinds"] = state["blinds"] if all_blinds else None
    assert judge(body).difference.cause == "steamodded_bosses"


def test_a_blind_selected_before_a_tags_pack_opened():
    game, early = Game(next(seed for seed in seeds() if Game(seed).run.blind_tags[0] == "Charm Tag")), []
    moves = [move_of(seen(game), Act("skip_blind"))]
    game.run.before_late_effect = lambda: early.append(seen(game))
    game.apply(Act("skip_blind"))
    game.apply(Act("pack_pick", skip=True))
    game.apply(Act("select_blind"))
    difference = judge(body_of([*moves, move_of(early[0], Act("select_blind"))], seen(game))).difference
    assert (difference.move, difference.cause) == (1, "tag_pack_unopened")


@pytest.mark.parametrize(
    "add_mod",
    [
        lambda state: state["jokers"].append(card("j_cry_dropshot")),
        lambda state: state["hand_cards"][0].update(edition="CRY_MOSAIC"),
        lambda state: state["blinds"]["boss"].update(name="The Clock"),
        lambda state: state["blinds"]["big"].update(skip_tag="Cat Tag"),
    ],
)
def test_another_mod_is_named_in_play_and_in_the_refusal(add_mod):
    body = honest_body()
    add_mod(body["moves"][1]["state"])
    reply = refusal_reply(judge(body))
    assert (difference_of(body).cause, reply.code, reply.cause) == ("other_mod", "unknown_item", "other_mod")
    assert "another mod" in reply.error


def test_a_mods_poker_hand_is_not_blamed_on_the_engine():
    body = honest_body()
    body["moves"][0]["state"]["poker_hands"].append({"name": "Bulwark", "level": 1, "chips": 100, "mult": 10})
    difference = difference_of(body)
    assert (difference.cause, "fault" in difference.message) == ("other_mod", False)


@pytest.mark.parametrize("wrong", [card("j_joker"), card("S_A", suit="H")])
def test_a_known_card_that_is_wrong_is_no_mod(wrong):
    body = honest_body()
    body["moves"][1]["state"]["hand_cards"][0] = wrong
    refusal = judge(body)
    assert (refusal.code, refusal.cause) == ("unknown_item", None)


@pytest.mark.parametrize("name", sorted(EDITS.keys() - {"seed"}))
def test_an_altered_figure_has_no_cause(name):
    body, (edit, fits) = long_body("LONG6", target_ante=3), EDITS[name]
    places = [place for place, state in enumerate(states_of(body)) if fits(state)]
    for place in Random(name).sample(places, 2):
        altered = copy.deepcopy(body)
        edit(states_of(altered)[place], 1)
        assert difference_of(altered).cause is None


def test_a_lockable_joker_swapped_for_one_that_no_profile_would_draw_has_no_cause():
    for body in map(sensible_game, seeds()):
        shops = (state["shop"]["cards"] for state in states_of(body) if state["state"] == "SHOP")
        if offer := next((offer for cards in shops for offer in cards if offer["key"] in LOCKABLE), None):
            offer["key"] = "j_baron"
            break
    assert difference_of(body).cause is None


def test_a_game_moved_to_another_seed_has_no_cause():
    for number in range(20):
        body = honest_body(f"MOVED{number}")
        body["config"]["seed"] = "BENCH01"
        assert difference_of(body).cause is None
