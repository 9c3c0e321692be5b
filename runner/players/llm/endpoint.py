"""Send one request to a provider, with only our own headers, no redirects and a deadline on the whole of it.

The reply's size is bounded too, for errors as well and after decompression.
"""

import base64
import logging
import re
import ssl
import threading
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, cast

import httpx
import msgspec

from runner.faults import RunnerFault
from runner.network import client_for, keep_alive
from runner.players.llm.failures import NoAnswer, is_retryable
from runner.players.llm.quirks import known
from runner.players.llm.values import Json
from runner.players.player import Api, ModelSpec
from shared_scoring.text.secrets import LOCAL, is_private_host
from shared_scoring.version import VERSION

# An answer of 128,000 tokens, every character escaped and its reasoning sent twice, is about half of this.
MOST_BYTES = 8 * 2**20

_PAGE_SECONDS = 5
_TOO_LARGE = "too_large"
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[\t -~]*")
# They print addresses and headers, and OPENAI_LOG switches the first on.
_LOGGERS = ("openai", "httpx", "httpcore")


class ProviderEndpoint:
    """A connection to one model's provider, for either API."""

    def __init__(self, spec: ModelSpec) -> None:
        self.url = completions_url(spec.base_url)
        chat = str(self.url.copy_with(userinfo=b"", query=None))
        self._addresses = {"chat": chat, "responses": chat.removesuffix("chat/completions") + "responses"}
        self._headers = request_headers(spec, self.url)
        self._timeout = spec.timeout
        self._connect()

    def close(self) -> None:
        self._sdk.close()

    def post(self, body: Json, api: Api = "chat") -> httpx.Response | NoAnswer:
        """Send a request, and return the response or why none came in time."""
        reply = self._within(self._timeout, lambda: self._send(body, api))
        if isinstance(reply, NoAnswer) or _TOO_LARGE not in reply.extensions:
            return reply
        summary = f"the reply ({reply.status_code}) is larger than {MOST_BYTES // 2**20} MiB"
        return NoAnswer(summary, is_retryable(reply.status_code), reply.status_code, kind="costly")

    def get(self, path: str) -> httpx.Response | None:
        """Fetch a page from the server's root, which is the base URL without `/v1`. None is no reply."""
        root = self._addresses["chat"].removesuffix("/chat/completions").removesuffix("/v1")

        def fetch() -> httpx.Response | NoAnswer:
            try:
                return self._http.get(f"{root}/{path}", params=self.url.params, timeout=_PAGE_SECONDS)
            except httpx.HTTPError:
                return NoAnswer("the connection failed", retryable=True)

        reply = self._within(_PAGE_SECONDS, fetch)
        return None if isinstance(reply, NoAnswer) else reply

    def _within(self, seconds: float, request: Callable[[], httpx.Response | NoAnswer]) -> httpx.Response | NoAnswer:
        """Make a request in a thread that can be left behind, since every byte that drips in resets a read time-out.

        https://github.com/jundot/omlx/issues/3580
        """
        result: Future[httpx.Response | NoAnswer] = Future()

        def send() -> None:
            try:
                result.set_result(request())
            except Exception as error:
                result.set_exception(error)

        threading.Thread(target=send, name="model-request", daemon=True).start()
        try:
            return result.result(seconds)
        except TimeoutError:
            self.close()  # which ends the thread at its next read
            self._connect()
            return self._too_slow()

    def _send(self, body: Json, api: Api) -> httpx.Response | NoAnswer:
        import openai

        content = msgspec.json.encode(body)  # several times faster than the SDK's encoder
        try:
            # The SDK's own reading of a reply hides errors and trips over the shapes that `replies` handles.
            return cast(
                httpx.Response, self._sdk.post(self._addresses[api], content=content, cast_to=cast(Any, httpx.Response))
            )
        except openai.APIStatusError as error:
            return cast(httpx.Response, error.response)
        except (openai.APITimeoutError, httpx.TimeoutException):
            return self._too_slow()
        except (openai.APIConnectionError, httpx.HTTPError) as error:
            causes = _causes(error)
            untrusted = any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes)
            detail = next(filter(None, map(str, reversed(causes))), type(error).__name__)
            return NoAnswer("the connection failed", retryable=not untrusted, detail=detail)

    def _too_slow(self) -> NoAnswer:
        return NoAnswer(
            f"no whole reply within {self._timeout:g} s (LLM_REQUEST_TIMEOUT_MS)", retryable=True, kind="costly"
        )

    def _connect(self) -> None:
        import openai

        for name in _LOGGERS:
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        hooks = {"request": [self._set_headers, keep_alive], "response": [_bound]}
        self._http = client_for(self.url, event_hooks=hooks)
        self._sdk = openai.OpenAI(
            api_key="replaced-on-sending",
            base_url=str(self.url.copy_with(userinfo=b"", raw_path=b"/")),
            default_query=dict(self.url.params),
            timeout=self._timeout,
            max_retries=0,
            http_client=cast(Any, self._http),
        )

    def _set_headers(self, request: httpx.Request) -> None:
        """Replace all of a request's headers, since the SDK makes some of OPENAI_* variables for any host."""
        framing = {"Host": self.url.netloc.decode(), "Content-Length": str(len(request.content))}
        request.headers = httpx.Headers(framing | {"Accept-Encoding": "gzip"})
        request.headers.update(self._headers)


def completions_url(base_url: str) -> httpx.URL:
    """Return the chat completions address under a base URL, keeping its query."""
    try:
        url = httpx.URL(base_url)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise RunnerFault("the model's base URL is not an http:// or https:// address")
    path, mark, query = url.raw_path.partition(b"?")
    return url.copy_with(raw_path=path.rstrip(b"/") + b"/chat/completions" + mark + query, fragment=None)


def public_host(url: httpx.URL) -> str:
    """Return the host as it may be published: `local` for a private address or name. No name is looked up."""
    host = url.host.lower().rstrip(".")
    return LOCAL if is_private_host(host) else host


def request_headers(spec: ModelSpec, url: httpx.URL) -> httpx.Headers:
    """Return the headers of every request to a model: its key or the address's password, and its extra ones."""
    headers = httpx.Headers(
        {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": f"anteproof/{VERSION}"}
    )
    headers.update(dict.fromkeys(known(lambda server: server.retries_header), "0"))
    if key := spec.api_key.strip():
        if not _HEADER_VALUE.fullmatch(key):
            raise RunnerFault("the model's key holds a line break or a character outside ASCII; copy it again")
        headers["Authorization"] = f"Bearer {key}"
    elif url.userinfo:
        headers["Authorization"] = "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    for number, (name, value) in enumerate(spec.extra_headers.items(), 1):
        if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
            raise RunnerFault(f"entry {number} of extraHeaders holds a character that HTTP does not allow")
        headers[name] = value.strip()
    return headers


def _causes(error: BaseException) -> list[BaseException]:
    cause = error.__cause__ or error.__context__
    return [error, *_causes(cause)] if cause else [error]


class _BoundedBody(httpx.SyncByteStream):
    """A response's body, decompressed. One that is over the limit is empty."""

    def __init__(self, response: httpx.Response) -> None:
        assert isinstance(response.stream, httpx.SyncByteStream)
        self._raw, self._extensions = response.stream, response.extensions
        self._compressed = response.headers.pop("content-encoding", "").lower() not in ("", "identity", "none", "utf-8")

    def __iter__(self) -> Iterator[bytes]:
        inflater, body = zlib.decompressobj(_GZIP_OR_ZLIB), bytearray()
        for chunk in self._raw:
            try:
                body += inflater.decompress(chunk, MOST_BYTES + 1 - len(body)) if self._compressed else chunk
            except zlib.error:
                return  # the status still says what happened
            if len(body) > MOST_BYTES:
                self._extensions[_TOO_LARGE] = True
                return
            if inflater.unused_data:
                break
        yield bytes(body)

    def close(self) -> None:
        self._raw.close()


def _bound(response: httpx.Response) -> None:
    """Limit a response's size. It is a hook, since the SDK reads an error's body whole and httpx inflates without
    limit.
    """
    response.stream = _BoundedBody(response)
