"""`runner setup check`: each piece by itself, so that one fault hides no other. Nothing here writes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from runner.faults import Fault, GameFault
from runner.games.connection import Connection, NotListening, ReplyLost
from runner.games.pace import DEFAULT_PACE
from runner.games.spawn.files import file_errors, shown
from runner.games.spawn.ports import require_free
from runner.games.spawn.profile import require_usable_slot
from runner.games.spawn.readiness import build_concern, other_mods
from runner.games.spawn.steam import find_proton
from runner.privacy import scrubber
from runner.rpc import PRACTICE_ENGINE, RpcError
from runner.settings import SettingsError, model_spec, submit_settings
from runner.setup.findings import SetupFinding
from runner.setup.parts import PARTS, STEAMODDED, Part
from runner.setup.payloads import download_of, expected_digest
from runner.setup.places import LAUNCH_ONCE, Places
from runner.setup.record import read_record
from runner.setup.request import Request
from runner.setup.services import check_board, check_model
from runner.setup.survey import survey
from shared_scoring.catalog.builds import changes_bosses

_Check = Callable[[Request], SetupFinding]


def check(piece: str, request: Request) -> SetupFinding:
    try:
        if piece not in ("model", "board") and request.spec().mode == "practice":
            return SetupFinding("skipped", "the practice table does not need it")
        if piece not in ("model", "board") and request.spec().mode == "hosted":
            return SetupFinding("skipped", "hosted games do not need it")
        with file_errors("read the game's files"):
            return PIECES[piece](request)
    except SettingsError as error:
        return SetupFinding("missing", "a setting is absent or cannot be used", str(error))
    except Fault as fault:
        cause, _, fix = str(fault).partition(". ")  # for display only: a fault gives its cause, then what to do
        return SetupFinding("missing", cause, fix)


def _game(request: Request) -> SetupFinding:
    game = request.places().game
    if game.library and request.spec().mode == "spawn" and not find_proton(request.machine, game.library):
        return SetupFinding("missing", f"Balatro is at {shown(game.folder)}, but Proton is not installed", LAUNCH_ONCE)
    return SetupFinding("present", shown(game.folder))


def _with_game(look: Callable[[Places, Request], SetupFinding], request: Request) -> SetupFinding:
    try:
        places = request.places()
    except GameFault:
        return SetupFinding("missing", "Balatro was not found", "Mend `game` first.")
    return look(places, request)


def _profile(places: Places, request: Request) -> SetupFinding:
    spec, saves = request.spec(), places.game.save_folder
    if not places.is_launched:
        return SetupFinding("missing", f"there is no first profile in {shown(saves)}", LAUNCH_ONCE)
    if spec.mode == "attach" or not spec.profile_slot:
        return SetupFinding("present", "games are played on the profile that is chosen in Balatro")
    require_usable_slot(saves, spec.profile_slot)
    return SetupFinding("present", f"games are played on slot {spec.profile_slot}, and slot 1 is only read")


def _part(part: Part, places: Places, request: Request) -> SetupFinding:
    standing = survey(part, places, read_record(places), expected_digest(download_of(part, places, request.sources)))
    if standing.state != "ready":
        return SetupFinding("missing", standing.detail, standing.fix)
    return _build(places, standing.detail) if part is STEAMODDED else SetupFinding("present", standing.detail)


def _build(places: Places, detail: str) -> SetupFinding:
    version = next((mod.version for mod in places.read_mods().loaded(STEAMODDED.name)), None)
    if (concern := build_concern(version)) is None:
        return SetupFinding("present", f"{detail}; its games can be replayed")
    is_useless = version is not None and changes_bosses(version)
    return SetupFinding("missing" if is_useless else "present", f"{detail}; {concern.cause}", concern.fix)


def _other_mods(places: Places, _request: Request) -> SetupFinding:
    if concern := other_mods(places.read_mods()):
        return SetupFinding("warning", concern.cause, concern.fix)
    return SetupFinding("none", "no other mod would load")


def _port(request: Request) -> SetupFinding:
    spec = request.spec()
    if spec.mode == "spawn":
        require_free(spec.port)
        return SetupFinding("present", f"{spec.port} is free for the game")
    fix = "Start Balatro with its mods and wait for the menu, or give its port with `--game-port`."
    try:
        health = Connection(spec.port).call("health", {}, DEFAULT_PACE.read)
    except NotListening:
        return SetupFinding("missing", f"nothing listens on {spec.port}", fix)
    except (ReplyLost, RpcError, GameFault):
        return SetupFinding("missing", f"what listens on {spec.port} does not answer as balatrobot", fix)
    who = "the practice table" if health.get("engine") == PRACTICE_ENGINE else "balatrobot"
    return SetupFinding("present", f"{who} answers on {spec.port}")


def _model(request: Request) -> SetupFinding:
    if request.model:
        from runner.players.baselines import BASELINES  # slow to import

        if request.model.lower() in BASELINES:
            return SetupFinding("skipped", "a baseline needs no endpoint")
    spec = model_spec(request.sources, request.model)
    finding = check_model(spec)
    return replace(finding, detail=scrubber(request.sources, spec).text(finding.detail))


def _board(request: Request) -> SetupFinding:
    finding = check_board(submit_settings(request.sources))
    return replace(finding, detail=scrubber(request.sources).text(finding.detail))


PIECES: dict[str, _Check] = {
    "game": _game,
    "profile": partial(_with_game, _profile),
    **{name: partial(_with_game, partial(_part, part)) for name, part in PARTS.items()},
    "mods": partial(_with_game, _other_mods),
    "port": _port,
    "model": _model,
    "board": _board,
}
