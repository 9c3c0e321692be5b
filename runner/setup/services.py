"""Whether the model's endpoint and the board answer. Both are only read from, and no reply's text is shown."""

import httpx
import msgspec

from runner.players.llm.efforts import IGNORED_BY_ANTHROPIC, effort_problem
from runner.players.llm.endpoint import completions_url, request_headers
from runner.players.spec import ModelSpec
from runner.settings import SubmitSettings
from runner.setup.findings import SetupFinding
from runner.support.addresses import is_loopback, runs_url, shown
from runner.support.web import NoReply, Reply, get

_SECONDS = 10
_NO_LIST = (httpx.codes.NOT_FOUND, httpx.codes.METHOD_NOT_ALLOWED, httpx.codes.NOT_IMPLEMENTED)
_REFUSED = (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN)


class _Model(msgspec.Struct):
    id: str


class _Models(msgspec.Struct):
    data: list[_Model] | None


def check_model(spec: ModelSpec) -> SetupFinding:
    """Asks for the list of models, which costs no tokens. The endpoint's address is private, so it is not named."""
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
        return SetupFinding("missing", f"{subject} answered {reply.status_line} when asked for its models", fix)
    if (listed := _listed(reply)) is None:
        return SetupFinding("missing", f"{subject} answered with something other than a list of models", fix)
    if spec.model_id in listed:
        return SetupFinding("present", f"{subject} answers, and lists {spec.model_id}")
    # Aliases and routing suffixes are not listed, and some local servers take any name.
    return SetupFinding(
        "present", f"{subject} answers, but does not list {spec.model_id}: see that it is spelled right"
    )


def check_board(settings: SubmitSettings) -> SetupFinding:
    if not settings.enabled:
        return SetupFinding("skipped", f"submission is turned off by {settings.turned_off_by}")
    url = runs_url(settings.url)
    board = shown(_beside(url, "/api/runs", "/", userinfo=b"")).replace("/?", "?").rstrip("/")
    fix = "Correct SUBMIT_URL, or set SUBMIT=false."
    try:
        reply = get(_beside(url, "/api/runs", "/api", url.userinfo), _SECONDS)  # Evalatro's has no /healthz
    except NoReply as error:
        start = "Start it with `server serve`." if is_loopback(url) else "Try again later."
        return SetupFinding("missing", f"no answer from {board}: {error}", f"{start} Or: {fix}")
    if reply.status != httpx.codes.OK:
        return SetupFinding("missing", f"{board} answered {reply.status_line}", fix)
    if not (isinstance(document := _json(reply), dict) and "leaderboard" in document):
        return SetupFinding("missing", f"{board} answers, but not as a board", fix)
    return SetupFinding("present", f"{board} answers")


def _effort_finding(spec: ModelSpec, problem: str) -> SetupFinding:
    return SetupFinding("missing", f"the reasoning effort of {spec.name} would not be applied", f"{problem}.")


def _beside(url: httpx.URL, ending: str, other: str, userinfo: bytes) -> httpx.URL:
    path, mark, query = url.raw_path.decode().partition("?")
    return url.copy_with(raw_path=f"{path.removesuffix(ending)}{other}{mark}{query}".encode(), userinfo=userinfo)


def _listed(reply: Reply) -> list[str] | None:
    """Some providers send the bare list, and Ollama with no models sends null."""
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
