"""`runner setup install`: everything is fetched and vetted before the first file is written."""

from collections.abc import Iterator
from contextlib import nullcontext

from runner.faults import SetupFault
from runner.games.spawn.files import shown
from runner.games.spawn.readiness import build_concern, other_mods
from runner.settings import Sources
from runner.settings.downloads import Download
from runner.setup.parts import STEAMODDED, Part
from runner.setup.payloads import Payload, download_of, expected_digest, fetch
from runner.setup.places import LAUNCH_ONCE, Places
from runner.setup.placing import alone, place
from runner.setup.record import read_record
from runner.setup.survey import PartState, survey
from runner.support import addresses


def install(parts: list[Part], places: Places, sources: Sources, *, dry_run: bool = False) -> Iterator[str]:
    """Yields what there is to say, as it happens."""
    if not places.is_launched:
        # Under Proton the save folder is inside a prefix, which only Steam should make.
        raise SetupFault(f"Balatro has no first profile in {shown(places.game.save_folder)}. {LAUNCH_ONCE}")
    downloads = {part: download_of(part, places, sources) for part in parts}
    with nullcontext() if dry_run else alone(places):
        record = read_record(places)
        standings = {part: survey(part, places, record, expected_digest(downloads[part])) for part in parts}
        _require_unblocked(standings)
        payloads: list[Payload] = []
        for part, standing in standings.items():
            if standing.state == "ready":
                yield f"{part.name}: already there: {standing.detail}"
            elif dry_run:
                yield f"{part.name}: would install {_source(part, downloads[part])} as {shown(places.home(part))}"
            else:
                yield f"{part.name}: getting {_source(part, downloads[part])}"
                payloads.append(fetch(part, places, downloads[part]))
        if payloads:
            place(payloads, places, record)
    for payload in payloads:
        part = payload.part
        yield f"{part.name}: installed as {shown(places.home(part))}{_assurance(payload, downloads[part])}"
    yield from _warnings(parts, places)
    yield "Next, run `runner setup check`." if payloads else "Nothing was changed."


def _warnings(parts: list[Part], places: Places) -> list[str]:
    mods = places.read_mods()
    builds = mods.loaded(STEAMODDED.name) if STEAMODDED in parts else []
    concerns = (*(build_concern(mod.version) for mod in builds), other_mods(mods))
    return [concern.warning for concern in concerns if concern]


def _require_unblocked(standings: dict[Part, PartState]) -> None:
    lines = [f"  {part.name}: {it.detail}. {it.fix}" for part, it in standings.items() if it.state == "blocked"]
    if lines:
        raise SetupFault("\n".join(["Nothing was changed. Mend this, or name only the other parts:", *lines]))


def _source(part: Part, download: Download | None) -> str:
    return f"{part.version} from {addresses.shown(download.url) if download else 'the runner itself'}"


def _assurance(payload: Payload, download: Download | None) -> str:
    if download is None:
        return ""
    return "\n  SHA-256 as configured" if download.sha256 else f"\n  SHA-256 {payload.sha256} (none set to compare)"
