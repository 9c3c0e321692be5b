"""Which games are played, when one is given up, and where they are kept and shown."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from runner.settings.setting import Setting
from runner.settings.sources import Sources
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.transcript.schema import DEFAULT_TARGET_ANTE

DEFAULT_SEEDS = tuple(f"BENCH{number:02}" for number in range(1, 9))

_SEED = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass(frozen=True)
class PlaySettings:
    seeds: tuple[str, ...] = DEFAULT_SEEDS
    runs_per_seed: int = 3
    deck: str = "RED"
    stake: str = "WHITE"
    target_ante: int = DEFAULT_TARGET_ANTE
    max_decisions: int = 0  # 0 is no limit
    max_consecutive_illegal: int = 10
    runs_dir: Path = field(default_factory=lambda: user_data_path("anteproof", appauthor=False) / "runs")
    viewer_port: int = 3001
    live_ingest_url: str | None = field(default=None, repr=False)
    live_ingest_key: str | None = field(default=None, repr=False)


def play_settings(sources: Sources) -> PlaySettings:
    default = PlaySettings()
    named = (layer.find("SEEDS", "seeds") or layer.find("SEED") for layer in sources.layers())
    seeds = next(filter(None, named), None)
    runs = sources.find("RUNS_PER_SEED", "runsPerSeed")
    deck = sources.find("DECK", "deck")
    stake = sources.find("STAKE", "stake")
    target = sources.find("TARGET_ANTE", "targetAnte")
    decisions = sources.find(None, "maxDecisionsPerGame")
    illegal = sources.find(None, "maxConsecutiveIllegal")
    port = sources.find(None, "relayPort")
    ingest_url = sources.find("LIVE_INGEST_URL", "liveIngestUrl")
    ingest_key = sources.find("LIVE_INGEST_KEY", "liveIngestKey")
    return PlaySettings(
        seeds=as_seeds(seeds) if seeds else default.seeds,
        runs_per_seed=runs.as_whole(1, 10_000) if runs else default.runs_per_seed,
        deck=as_deck(deck) if deck else default.deck,
        stake=as_stake(stake) if stake else default.stake,
        target_ante=as_target_ante(target) if target else default.target_ante,
        max_decisions=decisions.as_whole() if decisions else default.max_decisions,
        max_consecutive_illegal=illegal.as_whole(1) if illegal else default.max_consecutive_illegal,
        runs_dir=runs_dir(sources),
        viewer_port=port.as_whole(0, 65_535) if port else default.viewer_port,
        live_ingest_url=str(ingest_url.as_url()) if ingest_url else None,
        live_ingest_key=ingest_key.as_header() if ingest_key else None,
    )


def runs_dir(sources: Sources) -> Path:
    """On its own, so that a command that plays nothing is not stopped by a bad deck or seed."""
    folder = sources.find("RUNS_DIR", "runsDir")
    return folder.as_path() if folder else PlaySettings().runs_dir


def parse_seeds(text: str) -> tuple[str, ...]:
    """The value of `--seeds`."""
    return as_seeds(Setting("--seeds", text, "the command line"))


def as_deck(setting: Setting) -> str:
    return setting.as_choice(DECKS, "deck")


def as_stake(setting: Setting) -> str:
    return setting.as_choice(STAKES, "stake")


def as_target_ante(setting: Setting) -> int:
    return setting.as_whole(1, 1_000)


def as_seed(setting: Setting) -> str:
    if type(setting.value) not in (str, int) or not _SEED.fullmatch(seed := str(setting.value).strip()):
        raise setting.error("a seed is 1 to 64 letters, digits, - or _")
    return seed


def as_seeds(setting: Setting) -> tuple[str, ...]:
    """Each once, in order. Case is kept, since the game deals other cards for another case."""
    seeds: list[str] = []
    for item in setting.value if isinstance(setting.value, list) else [setting.value]:
        if type(item) not in (str, int):
            raise setting.error("expected a list of seeds, each in double quotes")
        seeds += re.findall(r"[^\s,;]+", str(item))
    if not seeds:
        raise setting.error("it names no seed")
    for number, seed in enumerate(seeds, 1):
        if not _SEED.fullmatch(seed):
            raise setting.error(f"seed {number} is not 1 to 64 letters, digits, - or _; put commas between seeds")
    return tuple(dict.fromkeys(seeds))
