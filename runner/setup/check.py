"""`runner setup check`: checks each piece by itself, so that one fault hides no other.

Nothing here writes. The board is only read from, and a provider's error is shown scrubbed.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import httpx
import msgspec

from runner.extras import missing_server_note
from runner.faults import Fault, GameFault
from runner.games.connection import Connection, NotListening, ReplyLost
from runner.games.pace import DEFAULT_PACE
from runner.games.spawn.install import file_errors, find_proton, shown
from runner.games.spawn.launch import require_free
from runner.games.spawn.mods import build_concern, other_mods
from runner.games.spawn.profile import require_usable_slot
from runner.network import NoReply, Reply, get, is_loopback, runs_url, shown_url
from runner.players.llm.endpoint import completions_url, request_headers
from runner.players.llm.failures import NoAnswer
from runner.players.llm.limits import told_limits
from runner.players.llm.parameters import IGNORED_BY_ANTHROPIC, effort_problem
from runner.players.llm.replies import read_reply
from runner.players.llm.values import Scrub, kept_text
from runner.players.player import ModelSpec
from runner.privacy import scrubber
from runner.rpc import PRACTICE_ENGINE, RpcError
from runner.settings import SettingsError, SubmitSettings, model_spec, submit_settings
from runner.setup.parts import LAUNCH_ONCE, PARTS, STEAMODDED, GamePaths, Part, SetupOptions
from runner.setup.payloads import download_of, expected_digest
from runner.setup.probes import Trial, try_model
from runner.setup.record import part_state, read_record
from shared_scoring.builds import changes_bosses
from shared_scoring.text.formatting import counted
from shared_scoring.transcript.codec import printable

_NEEDS_NO_GAME = {"practice": "the practice table does not need it", "hosted": "hosted games do not need it"}
_SECONDS = 10
_LONGEST_REPLY = 300
_ROUTING = re.compile(r":(nitro|floor|online|exacto)$")
_NO_LIST = (httpx.codes.NOT_FOUND, httpx.codes.METHOD_NOT_ALLOWED, httpx.codes.NOT_IMPLEMENTED)
_REFUSED = (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN)


@dataclass(frozen=True)
class SetupFinding:
    """What the check says of one piece, and how to fix it."""

    status: Literal["present", "missing", "skipped", "warning", "none"]
    detail: str
    fix: str = ""


def finding_text(piece: str, finding: SetupFinding) -> str:
    """Format a finding in columns, with each line of its fix below it."""
    head = f"{piece:<12}{finding.status:<9}"
    lines = [*finding.detail.splitlines(), *(f"Fix: {fix}" for fix in finding.fix.splitlines())]
    return head + f"\n{'':<{len(head)}}".join(lines)


def check(piece: str, options: SetupOptions) -> SetupFinding:
    """Check one of `PIECES`. A fault or a bad setting becomes a finding."""
    try:
        if piece not in ("model", "board") and (reason := _NEEDS_NO_GAME.get(options.spec().mode)):
            return SetupFinding("skipped", reason)
        with file_errors("read the game's files"):
            return PIECES[piece](options)
    except SettingsError as error:
        return SetupFinding("missing", "a setting is absent or cannot be used", str(error))
    except Fault as fault:
        cause, _, fix = str(fault).partition(". ")  # for display only: a fault gives its cause, then what to do
        return SetupFinding("missing", cause, fix)


def _game(options: SetupOptions) -> SetupFinding:
    game = options.places().game
    if game.library and options.spec().mode == "spawn" and not find_proton(options.machine, game.library):
        return SetupFinding("missing", f"Balatro is at {shown(game.folder)}, but Proton is not installed", LAUNCH_ONCE)
    return SetupFinding("present", shown(game.folder))


def _with_game(look: Callable[[GamePaths, SetupOptions], SetupFinding], options: SetupOptions) -> SetupFinding:
    try:
        places = options.places()
    except GameFault:
        return SetupFinding("missing", "Balatro was not found", "Mend `game` first.")
    return look(places, options)


def _profile(places: GamePaths, options: SetupOptions) -> SetupFinding:
    spec, saves = options.spec(), places.game.save_folder
    if not places.is_launched:
        return SetupFinding("missing", f"there is no first profile in {shown(saves)}", LAUNCH_ONCE)
    if spec.mode == "attach" or not spec.profile_slot:
        return SetupFinding("present", "games are played on the profile that is chosen in Balatro")
    require_usable_slot(saves, spec.profile_slot)
    return SetupFinding("present", f"games are played on slot {spec.profile_slot}, and slot 1 is only read")


def _part(part: Part, places: GamePaths, options: SetupOptions) -> SetupFinding:
    found = part_state(part, places, read_record(places), expected_digest(download_of(part, places, options.sources)))
    if found.state != "ready":
        return SetupFinding("missing", found.detail, found.fix)
    return _build(places, found.detail) if part is STEAMODDED else SetupFinding("present", found.detail)


def _build(places: GamePaths, detail: str) -> SetupFinding:
    version = next((mod.version for mod in places.read_mods().loaded(STEAMODDED.name)), None)
    if (concern := build_concern(version)) is None:
        return SetupFinding("present", f"{detail}; its games can be replayed")
    is_useless = version is not None and changes_bosses(version)
    return SetupFinding("missing" if is_useless else "present", f"{detail}; {concern.cause}", concern.fix)


def _other_mods(places: GamePaths, _options: SetupOptions) -> SetupFinding:
    if concern := other_mods(places.read_mods()):
        return SetupFinding("warning", concern.cause, concern.fix)
    return SetupFinding("none", "no other mod would load")


def _port(options: SetupOptions) -> SetupFinding:
    spec = options.spec()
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


def _model(options: SetupOptions) -> SetupFinding:
    if options.model:
        from runner.players.baselines import BASELINES  # slow to import

        if options.model.lower() in BASELINES:
            return SetupFinding("skipped", "a baseline needs no endpoint")
    spec = model_spec(options.sources, options.model)
    scrub = scrubber(options.sources, spec).text
    finding = _check_model(spec, scrub)
    if finding.status != "missing" and options.may_spend:
        finding = _with_trial(finding, try_model(spec), scrub)
    return replace(finding, detail=scrub(finding.detail))


def _with_trial(listed: SetupFinding, trial: Trial, scrub: Scrub) -> SetupFinding:
    """Add to a listed model's finding what its trial showed, and what that used."""
    causes = [_one_line(problem.cause, scrub) for problem in trial.problems]
    lines = [listed.detail, *trial.working, *causes]
    if tokens := (trial.usage.tokens_in or 0) + (trial.usage.tokens_out or 0):
        lines.append(f"the check used {counted(tokens, 'token')}")
    is_fatal = any(problem.is_fatal for problem in trial.problems)
    return SetupFinding(
        "missing" if is_fatal else "warning" if causes else listed.status,
        "\n".join(lines),
        "\n".join(filter(None, [listed.fix, *(problem.fix for problem in trial.problems)])),
    )


def _board(options: SetupOptions) -> SetupFinding:
    finding = _check_board(submit_settings(options.sources))
    return replace(finding, detail=scrubber(options.sources).text(finding.detail))


class _Model(msgspec.Struct):
    id: str


class _Models(msgspec.Struct):
    data: list[_Model] | None


def _check_model(spec: ModelSpec, scrub: Scrub) -> SetupFinding:
    """Ask the endpoint for its list of models, which costs no tokens. Its address is private, so it is not named."""
    url, subject = completions_url(spec.base_url), f"the endpoint of {spec.name}"
    fix = "Correct BASE_URL, or the preset's baseURL. It usually ends in /v1."
    if problem := effort_problem(spec, url):
        return _effort_finding(spec, problem)
    models, headers = _beside(url, "/chat/completions", "/models", userinfo=b""), request_headers(spec, url)
    try:
        reply = get(models, _SECONDS, headers)
        if reply.status == httpx.codes.UNAUTHORIZED and spec.api_key:
            # Anthropic takes a Bearer key for a completion, but not for its list.
            del headers["Authorization"]
            headers.update({"x-api-key": spec.api_key.strip(), "anthropic-version": "2023-06-01"})
            if (second := get(models, _SECONDS, headers)).status not in _REFUSED:
                reply = second
                if spec.reasoning_effort and reply.status == httpx.codes.OK:
                    return _effort_finding(spec, IGNORED_BY_ANTHROPIC)
    except NoReply as error:
        return SetupFinding("missing", f"no answer from {subject}: {error}", f"Start the model's server. Or: {fix}")
    if reply.status in _REFUSED:
        fix = "Put a valid key in BASE_KEY, or in the variable that the preset's apiKeyEnv names."
    elif reply.status in _NO_LIST:
        fix += " If this provider has no list of models, try `runner live --game practice` instead."
    elif reply.status == httpx.codes.TOO_MANY_REQUESTS or httpx.codes.is_server_error(reply.status):
        fix = "Try again later."
    if reply.status != httpx.codes.OK:
        words = _provider_words(reply, scrub)
        return SetupFinding("missing", f"{subject} answered {reply.status_line} when asked for its models{words}", fix)
    if (listed := _listed(reply)) is None:
        return SetupFinding("missing", f"{subject} answered with something other than a list of models", fix)
    if _is_listed(spec.model_id, listed):
        return SetupFinding("present", f"{subject} answers, and lists {spec.model_id}")
    if len(listed) == 1 and told_limits(spec).context:  # it has one model, and answers to any name
        detail = f"{subject} serves {_one_line(listed[0], scrub)}, whose games would be recorded as {spec.model_id}"
        return SetupFinding("warning", detail, "If that is another model, correct MODEL, or the preset's model.")
    fix = "Correct MODEL, or the preset's model. If it is an alias, try it with `runner live --game practice`."
    return SetupFinding("missing", f"{subject} answers, but does not list {spec.model_id}", fix)


def _is_listed(model_id: str, listed: list[str]) -> bool:
    """Look a model up, allowing for Gemini's `models/`, Ollama's `:latest` and OpenRouter's routing suffixes."""
    return not {model_id, f"models/{model_id}", f"{model_id}:latest", _ROUTING.sub("", model_id)}.isdisjoint(listed)


def _provider_words(reply: Reply, scrub: Scrub) -> str:
    failure, _ = read_reply(reply.status, reply.body)
    words = _one_line(failure.detail, scrub) if isinstance(failure, NoAnswer) else ""
    return f": {words}" if words else ""


def _one_line(text: str, scrub: Scrub) -> str:
    """Quote a provider's words on one line. They are scrubbed before they are cut, so that no part of a key is left."""
    return printable(" ".join(kept_text(text, scrub, _LONGEST_REPLY).split()))


def _check_board(settings: SubmitSettings) -> SetupFinding:
    """Ask whether the address that runs go to is a board's."""
    if not settings.enabled:
        return SetupFinding("skipped", f"submission is turned off by {settings.turned_off_by}")
    url = runs_url(settings.url)
    board = shown_url(_beside(url, "/api/runs", "/", userinfo=b"")).replace("/?", "?").rstrip("/")
    fix = "Correct SUBMIT_URL, or set SUBMIT=false."
    try:
        reply = get(_beside(url, "/api/runs", "/api", url.userinfo), _SECONDS)  # Evalatro's has no /healthz
    except NoReply as error:
        start = f"Start it with `server serve`.{missing_server_note()}" if is_loopback(url) else "Try again later."
        return SetupFinding("missing", f"no answer from {board}: {error}", f"{start} Or: {fix}")
    if reply.status != httpx.codes.OK:
        return SetupFinding("missing", f"{board} answered {reply.status_line}", fix)
    if not (isinstance(document := _json(reply), dict) and "leaderboard" in document):
        return SetupFinding("missing", f"{board} answers, but not as a board", fix)
    return SetupFinding("present", f"{board} answers")


def _effort_finding(spec: ModelSpec, problem: str) -> SetupFinding:
    return SetupFinding("missing", f"the reasoning effort of {spec.name} would not be applied", f"{problem}.")


def _beside(url: httpx.URL, ending: str, other: str, userinfo: bytes) -> httpx.URL:
    """Return the address with `other` in place of its path's `ending`, keeping the query."""
    path, mark, query = url.raw_path.decode().partition("?")
    return url.copy_with(raw_path=f"{path.removesuffix(ending)}{other}{mark}{query}".encode(), userinfo=userinfo)


def _listed(reply: Reply) -> list[str] | None:
    """Return the model ids in a reply, or None if it is no list of models.

    Some providers send the bare list, and Ollama with no models sends null.
    """
    try:
        listing = msgspec.convert(_json(reply), _Models | list[_Model])
    except msgspec.ValidationError:
        return None
    return [model.id for model in (listing if isinstance(listing, list) else listing.data or ())]


def _json(reply: Reply) -> object:
    try:
        return msgspec.json.decode(reply.body)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None


PIECES: dict[str, Callable[[SetupOptions], SetupFinding]] = {
    "game": _game,
    "profile": partial(_with_game, _profile),
    **{name: partial(_with_game, partial(_part, part)) for name, part in PARTS.items()},
    "mods": partial(_with_game, _other_mods),
    "port": _port,
    "model": _model,
    "board": _board,
}
