"""Games of other builds and engines, through the checks as well as the replay."""

import gzip
from pathlib import Path
from random import Random

import msgspec
import pytest
from msgspec.structs import asdict, replace

from shared_scoring.actions import Act
from shared_scoring.builds import FIRST_ENGINE_RULES
from shared_scoring.catalog.decks import DECKS
from shared_scoring.game import Game, pools
from tests.games import body_of, judge, play
from tests.player import sensible_moves
from tests.shared_scoring.client import generous_engine
from tests.shared_scoring.replay.test_switches import BUILDS, SPECTRALS


@pytest.fixture
def favour(monkeypatch):
    """Makes the pools give these keys whenever they can. That is only luck, so the checks have no objection."""
    draw = pools._draw

    def favour(*keys):
        def lucky(run, stream, pool, available, last_resort):
            wanted = [key for key in keys if key in pool and available(key)]
            return draw(run, stream, wanted or pool, available, last_resort)

        monkeypatch.setattr(pools, "_draw", lucky)

    monkeypatch.setitem(DECKS, "GHOST", replace(DECKS["GHOST"], spectral_weight=12))
    with generous_engine():
        yield favour


def ghost_game(seed, meddle=lambda run: None, **options):
    random = Random(seed)

    def choose(run):
        meddle(run)
        if run.phase == "SHOP" and run.shop.vouchers and "v_magic_trick" not in run.vouchers:
            return [Act("shop_buy", voucher=0), Act("next_round")]
        return sensible_moves(run, random)

    return body_of(*play(Game(seed, "GHOST", **options), choose, target_ante=4), target_ante=4)


@pytest.mark.parametrize("build", BUILDS)
def test_each_builds_game_is_replayed(favour, build):
    favour("v_magic_trick", "j_marble", *SPECTRALS)
    verdict = judge(ghost_game("BUILD0", rules=BUILDS[build]))
    assert (verdict.evidence, verdict.held_back, asdict(verdict.rules)) == ("replayed", False, asdict(BUILDS[build]))


@pytest.mark.parametrize(
    ("first", "then", "evidence"), [(1, 1, "replayed"), (2, 2, "replayed"), (1, 2, "consistent"), (2, 1, "consistent")]
)
def test_a_game_keeps_to_one_version_of_the_engine(favour, first, then, evidence):
    """The versions differ on the price of Ankh's copy of an Egg."""

    def meddle(run):
        if "engine" in run.switches_met:
            run.version = then

    favour("j_egg", "c_ankh")
    verdict = judge(ghost_game("MIXED0", meddle, rules=FIRST_ENGINE_RULES, version=first))
    assert (verdict.evidence, verdict.engine) == (evidence, first)


def test_a_practice_game_of_the_first_release_is_replayed():
    """Played by release 0.5.0's GameClient, with Marble Joker."""
    body = msgspec.json.decode(gzip.decompress(Path(__file__).with_name("first_release.json.gz").read_bytes()))
    verdict = judge(body)
    assert (body["evalVersion"], verdict.evidence, verdict.score) == ("0.5.0", "replayed", 38.6)
    assert verdict.rules.marble == "before_shuffle"
