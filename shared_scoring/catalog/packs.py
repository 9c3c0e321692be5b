"""Booster packs."""

from msgspec import Struct


class PackKind(Struct, frozen=True):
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
        return f"Shows {self.size} {_CONTENTS[self.family]}; take up to {self.picks}"


_CONTENTS = {
    "Arcana": "Tarots, which act as soon as taken",
    "Celestial": "Planets, which act as soon as taken",
    "Standard": "playing cards for your deck",
    "Buffoon": "jokers",
    "Spectral": "Spectral cards, which act as soon as taken",
}


def _family(family: str, size: int, artworks: int, weight: float, mega_weight: float) -> tuple[PackKind, ...]:
    stem = f"p_{family.lower()}"
    return (
        PackKind(f"{stem}_normal", f"{family} Pack", family, 4, size, 1, artworks, weight),
        PackKind(f"{stem}_jumbo", f"Jumbo {family} Pack", family, 6, size + 2, 1, artworks // 2, weight),
        PackKind(f"{stem}_mega", f"Mega {family} Pack", family, 8, size + 2, 2, artworks // 2, mega_weight),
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
