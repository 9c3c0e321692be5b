"""What a new profile keeps out of the game's draws, until it is unlocked or its subject discovered."""

from shared_scoring.catalog.vouchers import REQUIRES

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
