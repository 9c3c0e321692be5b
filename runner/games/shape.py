"""balatrobot's `dev` branch spells states differently from its releases. This turns the one into the other."""

from runner.games.link import Json

AREAS = ("jokers", "consumables", "hand", "cards", "shop", "vouchers", "packs", "pack")

_PREFIXES = {"deck": "b_", "stake": "stake_", "edition": "e_", "enhancement": "m_", "seal": ""}


def is_dev(state: Json) -> bool:
    return "paused" in state


def dev_spelling(field: str, name: str) -> str:
    return _PREFIXES[field] + name.lower()


def normalise(state: Json) -> Json:
    """Changes a resting `state` in place. Fields that only `dev` has are left, and so is every key's order."""
    _respell(state, "deck", "stake")
    if state["used_vouchers"]:
        state["used_vouchers"] = dict.fromkeys(state["used_vouchers"], "")
    state["blinds"] = {place: blind for place, blind in state["blinds"].items() if place in ("small", "big", "boss")}
    for blind in state["blinds"].values():
        tag = blind.pop("tag", None) or {}
        blind.setdefault("tag_name", tag.get("name", ""))
        blind.setdefault("tag_effect", tag.get("effect", ""))
    for area in AREAS:
        for card in cards_in(state, area):
            if card["modifier"]:
                _respell(card["modifier"], "edition", "enhancement", "seal")
    return state


def cards_in(state: Json, area: str) -> list[Json]:
    return state[area]["cards"] if state.get(area) else []


def _respell(holder: Json, *fields: str) -> None:
    for field in fields:
        if holder.get(field):
            holder[field] = holder[field].removeprefix(_PREFIXES[field]).upper()
