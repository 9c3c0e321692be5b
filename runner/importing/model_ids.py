"""The ids behind models' names. A board ranks by id, but the store keeps only the name."""

from runner.settings import Sources
from runner.settings.presets import presets_of


def configured_ids(sources: Sources) -> dict[str, str]:
    """By case-folded name, from the settings that Evalatro played with."""
    pairs = [(preset.find("name"), preset.find("model")) for preset in presets_of(sources)]
    pairs.append((sources.find("MODEL_NAME"), sources.find("MODEL")))
    return {name.as_text().casefold(): model.as_text() for name, model in pairs if name and model}
