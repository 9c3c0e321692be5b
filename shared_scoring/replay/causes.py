"""The likely cause of a difference. A cause is named only where it accounts for what the game showed."""

from collections.abc import Sequence

from msgspec.structs import replace

from shared_scoring.catalog.blinds import BOSS_STAGE, STAGES
from shared_scoring.catalog.shop import REQUIRES
from shared_scoring.checks.contents import shows_a_mod
from shared_scoring.phases import BLIND_SELECT, PACK
from shared_scoring.replay.compare import differing_fields, run_facts
from shared_scoring.replay.replayer import Replayer
from shared_scoring.text.differences import OPENING, Cause
from shared_scoring.transcript.facts import BlindFacts, Facts, names_in
from shared_scoring.verdict import Difference

# The legendaries are locked too, but The Soul draws them all the same.
_JOKERS = """
    j_ticket j_mr_bones j_acrobat j_sock_and_buskin j_swashbuckler j_troubadour j_certificate j_smeared j_throwback
    j_hanging_chad j_rough_gem j_bloodstone j_arrowhead j_onyx_agate j_glass j_ring_master j_flower_pot j_blueprint
    j_wee j_merry_andy j_oops j_idol j_seeing_double j_matador j_hit_the_road j_duo j_trio j_family j_order j_tribe
    j_stuntman j_invisible j_brainstorm j_satellite j_shoot_the_moon j_drivers_license j_cartomancer j_astronomer
    j_burnt j_bootstraps
"""

LOCKABLE_TAGS = frozenset({"Rare Tag", "Negative Tag", "Foil Tag", "Holographic Tag", "Polychrome Tag"})
LOCKABLE = frozenset({*_JOKERS.split(), *REQUIRES, *LOCKABLE_TAGS})


def with_cause(replayer: Replayer, states: Sequence[Facts], difference: Difference) -> Difference:
    """Return the difference with its likely cause.

    `replayer` is the one that stopped at the difference. The states may be those of a game still in play.
    """
    return replace(difference, cause=_cause(replayer, states, difference))


def _cause(replayer: Replayer, states: Sequence[Facts], difference: Difference) -> Cause | None:
    if any(map(shows_a_mod, states)):
        return "other_mod"
    if difference.field == "engine":
        return None
    if _left_a_pack_unopened(replayer, states, difference):
        return "tag_pack_unopened"
    if _only_the_boss_differs(replayer, states, difference):
        return "steamodded_bosses"
    return "locked_profile" if _locks_account_for(replayer, states, difference) else None


def _left_a_pack_unopened(replayer: Replayer, states: Sequence[Facts], difference: Difference) -> bool:
    """Tell whether the game went on from the blind choice while the engine had a tag's pack open."""
    return (
        difference.field == "move"
        and replayer.transcript.moves[difference.move].tool in ("select_blind", "skip_blind")
        and states[difference.move].phase == BLIND_SELECT
        and replayer.game is not None
        and replayer.game.run.phase == PACK
    )


def _only_the_boss_differs(replayer: Replayer, states: Sequence[Facts], difference: Difference) -> bool:
    """Tell whether the boss is all that differs. Another seed would change the tags or the cards as well."""
    if not replayer.game or difference.field in ("move", "engine"):
        return False
    recorded, ours = states[_states_agreed(difference)], run_facts(replayer.game.run)
    boss, own = _boss(recorded), _boss(ours)
    if not boss or not own or boss.name == own.name:
        return False
    ours = replace(ours, blinds=(*ours.blinds[:BOSS_STAGE], boss))
    return not differing_fields(recorded, replace(ours, blind=boss, target=boss.target) if ours.blind == own else ours)


def _boss(state: Facts) -> BlindFacts | None:
    return next((blind for blind in (state.blind, *state.blinds) if blind and blind.type == STAGES[BOSS_STAGE]), None)


def _locks_account_for(replayer: Replayer, states: Sequence[Facts], difference: Difference) -> bool:
    """Tell whether the engine gets past the difference on a profile with only what the game has shown unlocked.

    Whatever else the real profile has unlocked, the game has not drawn it yet, so this one draws just the same.
    """
    agreed = _states_agreed(difference)
    locked = LOCKABLE.difference(*map(names_in, states[: agreed + 1]))
    if not replayer.game or locked.isdisjoint(replayer.game.run.drawn):
        return False
    profiles = [locked]
    if not (states[0].blind and states[0].blind.tag):  # this client leaves tags out, so any may have been drawn unseen
        profiles += [locked - LOCKABLE_TAGS, locked - (LOCKABLE_TAGS - {"Rare Tag"})]
    for profile in profiles:
        other = Replayer(replayer.transcript, replayer.changed, variant=replayer.variant, locked=profile)
        found = other.follow(states, until=agreed)
        if not found or (_states_agreed(found) == agreed and _only_the_boss_differs(other, states, found)):
            return True
    return False


def _states_agreed(difference: Difference) -> int:
    """Count the states before the one that differed."""
    return 0 if difference.field.startswith(OPENING) else difference.move + 1
