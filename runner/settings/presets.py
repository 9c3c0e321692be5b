"""The list of models in `balatro.config.json`."""

import re
from dataclasses import dataclass

from runner.settings.setting import Setting
from runner.settings.sources import Sources

_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]{0,63}|[A-Za-z_]{1,24}")


@dataclass(frozen=True)
class Preset:
    entry: Setting  # its value is the whole object
    members: dict[str, object]

    def __repr__(self) -> str:
        return f"Preset({self.entry.origin})"

    @property
    def name(self) -> str:
        named = self.find("name") or self.find("model")
        if named is None:
            raise self.entry.error("it needs a name, a baseURL and a model")
        return named.as_text()

    @property
    def enabled(self) -> bool:
        switch = self.find("enabled")
        return switch is None or switch.as_switch()

    def find(self, key: str) -> Setting | None:
        """In any case, as `baseUrl` is an easy slip. A blank one counts as unset."""
        value = self.members.get(key, {name.strip().lower(): v for name, v in self.members.items()}.get(key.lower()))
        setting = Setting(f"{key} of {self.entry.name}", value, self.entry.place)
        return None if setting.is_blank else setting


def presets_of(sources: Sources) -> list[Preset]:
    models = sources.find(None, "models")
    if models is None:
        return []
    if not isinstance(models.value, list):
        raise models.error("expected a list of presets, in square brackets")
    presets = []
    for number, members in enumerate(models.value, 1):
        entry = Setting(f"preset {number} of {models.name}", members, models.place)
        if not isinstance(members, dict):
            raise entry.error("expected an object, in braces")
        if members:  # or it held only comments
            presets.append(Preset(entry, members))
    return presets


def is_variable_name(text: str) -> bool:
    """People paste the key itself into `apiKeyEnv`, and that must never be shown."""
    return bool(_VARIABLE.fullmatch(text))


def configured_ids(sources: Sources) -> dict[str, str]:
    """Models' ids by case-folded name. A board ranks by id, but Evalatro's store keeps only the name."""
    pairs = [(preset.find("name"), preset.find("model")) for preset in presets_of(sources)]
    pairs.append((sources.find("MODEL_NAME"), sources.find("MODEL")))
    return {name.as_text().casefold(): model.as_text() for name, model in pairs if name and model}
