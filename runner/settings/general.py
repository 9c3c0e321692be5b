"""Declare and read the settings that are not a model's: games, boards, downloads and the MCP server."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import httpx
from platformdirs import user_data_path

from runner.games.spec import GameSpec
from runner.network import is_loopback
from runner.setting import Declaration, Setting, declarations_of, whole
from runner.settings.models import PRESETS
from runner.settings.sources import CONFIG_PATH, Sources
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.transcript.schema import DEFAULT_TARGET_ANTE

# Whoever runs a public board sets this for their release.
DEFAULT_SUBMIT_URL = "http://127.0.0.1:3001"
DEFAULT_SEEDS = tuple(f"BENCH{number:02}" for number in range(1, 9))

_SEED = re.compile(r"[A-Za-z0-9_-]{1,64}")
_MAX_SUBMITTER = 40
_DEFAULT_MIRROR = httpx.URL("https://github.com")


def as_deck(setting: Setting) -> str:
    """Parse a deck's name."""
    return setting.as_choice(DECKS, "deck")


def as_stake(setting: Setting) -> str:
    """Parse a stake's name."""
    return setting.as_choice(STAKES, "stake")


def as_target_ante(setting: Setting) -> int:
    """Parse the ante whose passing wins."""
    return setting.as_whole(1, 1_000)


def as_seed(setting: Setting) -> str:
    """Parse one seed."""
    if type(setting.value) not in (str, int) or not _SEED.fullmatch(seed := str(setting.value).strip()):
        raise setting.error("a seed is 1 to 64 letters, digits, - or _")
    return seed


def as_seeds(setting: Setting) -> tuple[str, ...]:
    """Parse a list of seeds, keeping each once and in order. Case is kept, since the game deals other cards for another
    case.
    """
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


def _as_handle(setting: Setting) -> str:
    if len(setting.as_text()) > _MAX_SUBMITTER:
        raise setting.error(f"a handle has at most {_MAX_SUBMITTER} characters")
    return setting.as_text()


def _as_sha256(setting: Setting) -> str:
    digest = setting.as_text().lower().removeprefix("sha256:")
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise setting.error("expected a SHA-256 digest alone: 64 hexadecimal digits")
    return digest


@dataclass(frozen=True)
class PlaySettings:
    """Which games are played, when one is given up, and where they are kept and shown."""

    seeds: Annotated[tuple[str, ...], Declaration("SEEDS", "seeds", as_seeds, "public", alias="SEED")] = DEFAULT_SEEDS
    runs_per_seed: Annotated[int, Declaration("RUNS_PER_SEED", "runsPerSeed", whole(1, 10_000), "public")] = 3
    deck: Annotated[str, Declaration("DECK", "deck", as_deck, "public")] = "RED"
    stake: Annotated[str, Declaration("STAKE", "stake", as_stake, "public")] = "WHITE"
    target_ante: Annotated[int, Declaration("TARGET_ANTE", "targetAnte", as_target_ante, "public")] = (
        DEFAULT_TARGET_ANTE
    )
    max_decisions: Annotated[int, Declaration(None, "maxDecisionsPerGame", whole())] = 0  # 0 is no limit
    max_consecutive_illegal: Annotated[int, Declaration(None, "maxConsecutiveIllegal", whole(1))] = 10
    runs_dir: Annotated[Path, Declaration("RUNS_DIR", "runsDir", Setting.as_path, "place")] = field(
        default_factory=lambda: user_data_path("anteproof", appauthor=False) / "runs"
    )
    viewer_port: Annotated[int, Declaration(None, "relayPort", whole(0, 65_535))] = 3001
    live_ingest_url: Annotated[
        str | None, Declaration("LIVE_INGEST_URL", "liveIngestUrl", lambda it: str(it.as_url()), "board_url")
    ] = field(default=None, repr=False)
    live_ingest_key: Annotated[
        str | None, Declaration("LIVE_INGEST_KEY", "liveIngestKey", Setting.as_header, "key")
    ] = field(default=None, repr=False)


@dataclass(frozen=True)
class SubmitSettings:
    """Whether runs leave this machine, and where they go."""

    url: Annotated[httpx.URL, Declaration("SUBMIT_URL", "submitUrl", Setting.as_url, "board_url")] = field(
        default_factory=lambda: httpx.URL(DEFAULT_SUBMIT_URL), repr=False
    )
    submitter: Annotated[str | None, Declaration("SUBMITTER", "submitterHandle", _as_handle, "public")] = None
    # The setting and its place; None while submission is on.
    turned_off_by: Annotated[
        str | None, Declaration("SUBMIT", "submit", lambda it: None if it.as_switch() else it.origin, "public")
    ] = None
    keyed: bool = True  # false for a temporary board of the runner's own, which needs no key

    @property
    def enabled(self) -> bool:
        return self.turned_off_by is None

    def may_send_to(self, url: httpx.URL | str) -> bool:
        """Say whether anything may be sent to a board. With submission off, nothing leaves this machine."""
        return self.enabled or is_loopback(url)


@dataclass(frozen=True)
class Download:
    """Where `runner setup` gets an archive, and what its digest must be."""

    url: httpx.URL = field(repr=False)
    sha256: str | None


_MCP_TOKEN = Declaration("MCP_TOKEN", None, Setting.as_header, "key")
# The prefix keeps these apart from the variables that the game is given.
_MIRROR = Declaration("SETUP_MIRROR", "setupMirror", Setting.as_url)
_PARTS = ("lovely", "steamodded", "balatrobot")
_URLS = {part: Declaration(f"SETUP_{part.upper()}_URL", f"{part}Url", Setting.as_url) for part in _PARTS}
_DIGESTS = {part: Declaration(f"SETUP_{part.upper()}_SHA256", f"{part}Sha256", _as_sha256) for part in _PARTS}

GENERAL_DECLARATIONS = (
    *(each for group in (PlaySettings, GameSpec, SubmitSettings) for each in declarations_of(group).values()),
    *(CONFIG_PATH, PRESETS, _MCP_TOKEN, _MIRROR, *_URLS.values(), *_DIGESTS.values()),
)


def play_settings(sources: Sources) -> PlaySettings:
    """Read which games are played."""
    return PlaySettings(**sources.values(PlaySettings))


def game_spec(sources: Sources) -> GameSpec:
    """Read where the games are played, and how the real one is launched."""
    return GameSpec(**sources.values(GameSpec))


def submit_settings(sources: Sources) -> SubmitSettings:
    """Read whether runs are submitted, and to which board."""
    return SubmitSettings(**sources.values(SubmitSettings))


def runs_dir(sources: Sources) -> Path:
    """Read the runs folder alone, so that a command that plays nothing is not stopped by a bad deck or seed."""
    return sources.value(declarations_of(PlaySettings)["runs_dir"]) or PlaySettings().runs_dir


def parse_seeds(text: str) -> tuple[str, ...]:
    """Parse the value of `--seeds`."""
    return as_seeds(Setting("--seeds", text, "the command line"))


def mcp_token(sources: Sources) -> str | None:
    """Read the bearer token that callers of `runner mcp --http` must send."""
    return sources.value(_MCP_TOKEN) or None


def download_settings(sources: Sources, part: str, path: str) -> Download:
    """Read where a part's archive comes from. `path` is the archive's, on GitHub or a mirror."""
    url = sources.value(_URLS[part])
    if url is None:
        origin = sources.value(_MIRROR) or _DEFAULT_MIRROR
        url = origin.copy_with(path=f"{origin.path.rstrip('/')}/{path}")
    return Download(url, sources.value(_DIGESTS[part]))
