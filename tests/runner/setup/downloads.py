"""Made-up archives in the shapes of the real ones, and a loopback server for them."""

import io
import json
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

from tests.providers import Raw, tool_reply

LOVELY = "/ethangreen-dev/lovely-injector/releases/download/v0.9.0/lovely-"
STEAMODDED = "/Steamodded/smods/archive/refs/tags/1.0.0-beta-1221a.zip"
BALATROBOT = "/coder/balatrobot/archive/refs/tags/v1.5.2.zip"


def zipped(files, top="", method=zipfile.ZIP_DEFLATED):
    """A name may be a ZipInfo."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in ({"": ""} | files if top else files).items():
            archive.writestr(zipfile.ZipInfo(top + name) if isinstance(name, str) else name, content, method)
    return buffer.getvalue()


def zip_link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = 0o120777 << 16
    return info


def tarred(files, kind=tarfile.REGTYPE):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.type, info.size, info.linkname = kind, len(content), "../elsewhere"
            archive.addfile(info, io.BytesIO(content.encode()))
    return buffer.getvalue()


def steamodded(version="1.0.0~BETA-1221a"):
    return {"version.lua": f'return "{version}-STEAMODDED"', "lovely/core.toml": "", "src/core.lua": "-- core"}


def balatrobot(version="1.5.1"):
    manifest = f'{{"id": "balatrobot", "version": "{version}"}}'
    return {"balatrobot.json": manifest, "balatrobot.lua": "-- main", "src/lua/core/server.lua": "-- server"}


def archives():
    extras = {"src/balatrobot/cli.py": "", zip_link("balatrobot-1.5.2/AGENTS.md"): "README.md"}
    return {
        f"{LOVELY}x86_64-pc-windows-msvc.zip": zipped({"version.dll": "windows"}),
        f"{LOVELY}aarch64-apple-darwin.tar.gz": tarred({"./liblovely.dylib": "arm", "./run_lovely_macos.sh": ""}),
        f"{LOVELY}x86_64-apple-darwin.tar.gz": tarred({"liblovely.dylib": "intel", "run_lovely_macos.sh": ""}),
        STEAMODDED: zipped(steamodded(), "smods-1.0.0-beta-1221a/"),
        BALATROBOT: zipped(balatrobot() | extras, "balatrobot-1.5.2/"),
    }


@contextmanager
def serving(pages, answer=lambda request: tool_reply("select_blind")):
    """Each page is a body, or a status, a body and headers, or a function from the request's headers to either.

    `answer` gives a model's completion, or a `Raw`, for what is posted.
    """
    site = SimpleNamespace(pages=pages, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append(SimpleNamespace(path=self.path, headers=self.headers))
            page = pages.get(self.path, (404, b"", {}))
            page = page(self.headers) if callable(page) else page
            status, body, headers = (200, page, {}) if isinstance(page, bytes) else page
            self._send(status, body, headers)

        def do_POST(self):
            reply = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            reply = reply if isinstance(reply, Raw) else Raw(body=reply)
            self._send(reply.status, json.dumps(reply.body).encode(), reply.headers)

        def _send(self, status, body, headers):
            self.send_response_only(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.002], daemon=True).start()
        site.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield site
        finally:
            server.shutdown()
