"""The vouchers and booster packs that a shop sells. Each upgrade follows the voucher that it requires."""

from msgspec import Struct

VOUCHER_COST = 10
BOSS_REROLL_COST = 10


class VoucherKind(Struct, frozen=True):
    """A voucher, and what it adds to the run's numbers. One that adds nothing is read by key where it applies."""

    key: str
    name: str
    text: str
    hands: int = 0
    discards: int = 0
    hand_size: int = 0
    joker_slots: int = 0
    consumable_slots: int = 0
    shop_slots: int = 0
    discount: int = 0  # percent
    reroll_cost: int = 0
    interest_cap: int = 0
    ante: int = 0


_VOUCHERS = (
    VoucherKind("v_overstock_norm", "Overstock", "The shop offers one more card", shop_slots=1),
    VoucherKind("v_overstock_plus", "Overstock Plus", "The shop offers yet one more card", shop_slots=1),
    VoucherKind("v_clearance_sale", "Clearance Sale", "Prices fall by a quarter", discount=25),
    VoucherKind("v_liquidation", "Liquidation", "Prices fall to half", discount=25),
    VoucherKind("v_hone", "Hone", "Editions other than Negative are twice as common"),
    VoucherKind("v_glow_up", "Glow Up", "Editions other than Negative are four times as common"),
    VoucherKind("v_reroll_surplus", "Reroll Surplus", "Takes $2 off every reroll", reroll_cost=-2),
    VoucherKind("v_reroll_glut", "Reroll Glut", "Takes another $2 off every reroll", reroll_cost=-2),
    VoucherKind("v_crystal_ball", "Crystal Ball", "Room for one more consumable", consumable_slots=1),
    VoucherKind("v_omen_globe", "Omen Globe", "Arcana Packs can hold Spectral cards"),
    VoucherKind("v_telescope", "Telescope", "Every Celestial Pack holds the Planet of your most played hand"),
    VoucherKind("v_observatory", "Observatory", "x1.5 mult for each Planet you hold of the hand played"),
    VoucherKind("v_grabber", "Grabber", "One more hand every round", hands=1),
    VoucherKind("v_nacho_tong", "Nacho Tong", "Yet one more hand every round", hands=1),
    VoucherKind("v_wasteful", "Wasteful", "One more discard every round", discards=1),
    VoucherKind("v_recyclomancy", "Recyclomancy", "Yet one more discard every round", discards=1),
    VoucherKind("v_tarot_merchant", "Tarot Merchant", "The shop offers Tarots about twice as often"),
    VoucherKind("v_tarot_tycoon", "Tarot Tycoon", "The shop offers Tarots about four times as often"),
    VoucherKind("v_planet_merchant", "Planet Merchant", "The shop offers Planets about twice as often"),
    VoucherKind("v_planet_tycoon", "Planet Tycoon", "The shop offers Planets about four times as often"),
    VoucherKind("v_seed_money", "Seed Money", "Interest can reach $10 a round", interest_cap=5),
    VoucherKind("v_money_tree", "Money Tree", "Interest can reach $20 a round", interest_cap=10),
    VoucherKind("v_blank", "Blank", "No effect of its own; lets Antimatter appear"),
    VoucherKind("v_antimatter", "Antimatter", "Room for one more joker", joker_slots=1),
    VoucherKind("v_magic_trick", "Magic Trick", "The shop also offers playing cards"),
    VoucherKind("v_illusion", "Illusion", "The shop's playing cards can be enhanced or have an edition"),
    VoucherKind("v_hieroglyph", "Hieroglyph", "Go back one ante; one hand fewer every round", hands=-1, ante=-1),
    VoucherKind("v_petroglyph", "Petroglyph", "Go back one ante; one discard fewer every round", discards=-1, ante=-1),
    VoucherKind("v_directors_cut", "Director's Cut", f"Once an ante, pay ${BOSS_REROLL_COST} for another boss"),
    VoucherKind("v_retcon", "Retcon", f"As often as you like, pay ${BOSS_REROLL_COST} for another boss"),
    VoucherKind("v_paint_brush", "Paint Brush", "Hold one more card", hand_size=1),
    VoucherKind("v_palette", "Palette", "Hold yet one more card", hand_size=1),
)

VOUCHERS = {voucher.key: voucher for voucher in _VOUCHERS}
REQUIRES = {upgrade.key: base.key for base, upgrade in zip(_VOUCHERS[::2], _VOUCHERS[1::2], strict=True)}


class PackKind(Struct, frozen=True):
    """A booster pack, which shows `size` cards and lets the player take `picks` of them."""

    key: str  # less the artwork's number, which the seed does not always fix
    name: str
    family: str
    cost: int
    size: int
    picks: int
    artworks: int
    weight: float  # of each artwork, in the shop's draw

    @property
    def text(self) -> str:
        """What a player reads of it."""
        return f"Shows {self.size} {_CONTENTS[self.family]}; take up to {self.picks}"


_CONTENTS = {
    "Arcana": "Tarots, which act as soon as taken",
    "Celestial": "Planets, which act as soon as taken",
    "Standard": "playing cards for your deck",
    "Buffoon": "jokers",
    "Spectral": "Spectral cards, which act as soon as taken",
}


def _family(family: str, size: int, artworks: int, weight: float, mega_weight: float) -> tuple[PackKind, ...]:
    prefix = f"p_{family.lower()}"
    return (
        PackKind(f"{prefix}_normal", f"{family} Pack", family, 4, size, 1, artworks, weight),
        PackKind(f"{prefix}_jumbo", f"Jumbo {family} Pack", family, 6, size + 2, 1, artworks // 2, weight),
        PackKind(f"{prefix}_mega", f"Mega {family} Pack", family, 8, size + 2, 2, artworks // 2, mega_weight),
    )


_PACKS = (
    *_family("Arcana", size=3, artworks=4, weight=1, mega_weight=0.25),
    *_family("Celestial", size=3, artworks=4, weight=1, mega_weight=0.25),
    *_family("Standard", size=3, artworks=4, weight=1, mega_weight=0.25),
    *_family("Buffoon", size=2, artworks=2, weight=0.6, mega_weight=0.15),
    *_family("Spectral", size=2, artworks=2, weight=0.3, mega_weight=0.07),
)

PACKS = {pack.key: pack for pack in _PACKS}
# Keyed as the game keys them: `p_arcana_normal_3`.
PACK_ARTWORKS = {f"{pack.key}_{number}": pack for pack in _PACKS for number in range(1, pack.artworks + 1)}
