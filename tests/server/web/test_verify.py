"""The Verify page and its route."""

import gzip
import lzma

import httpx
import msgspec
from playwright.sync_api import expect

from shared_scoring.checks.explanation import PROBLEMS
from shared_scoring.checks.flags import FLAGS
from shared_scoring.transcript.codec import MAX_BODY_BYTES
from shared_scoring.transcript.compression import compress
from tests.boards import threaded_board
from tests.games import honest_body, impossible_body, judge
from tests.hosted_player import KeyHolder
from tests.server.web.filling import HOSTILE

encode = msgspec.json.encode


def choose(page, content, name="run.json"):
    page.set_input_files("#file", {"name": name, "mimeType": "application/octet-stream", "buffer": content})


def forgive(page, status):
    """The browser logs every 4xx reply."""
    page.problems[:] = [problem for problem in page.problems if f"status of {status}" not in problem]


def test_a_gzip_file_is_judged_and_not_stored(site, page):
    body = honest_body(model="never-stored")
    page.goto(f"{site.url}/verify")
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Transcript file").press("Space")
    chooser.value.set_files(
        {"name": "a.json.gz", "mimeType": "application/gzip", "buffer": gzip.compress(encode(body))}
    )
    expect(page.get_by_role("status").first).to_contain_text("a.json.gz is accepted: the replay reproduced")
    expect(page.locator("[data-text=score]")).to_have_text(f"{judge(body).score:.1f}")
    expect(page.locator(".verdict .badge:visible")).to_have_text(["lost", "replayed", "community"])
    expect(page.get_by_text("It would count toward")).to_be_visible()
    assert httpx.get(f"{site.url}/api/games?model=never-stored").json()["games"] == []


def test_a_dropped_file_shows_its_difference_and_flags_as_text(site, page):
    body = honest_body(model=HOSTILE)
    body["finalState"]["score"]["chips"] += 1
    body["runRecord"]["outcome"] = HOSTILE
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{site.url}/verify")
    transfer = page.evaluate_handle(
        "([text, name]) => { const sent = new DataTransfer(); sent.items.add(new File([text], name)); return sent }",
        [encode(body).decode(), HOSTILE],
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})
    expect(page.get_by_role("status").first).to_have_text(f"{HOSTILE} is accepted, but the replay differs from it.")
    expect(page.locator(".difference")).to_contain_text(judge(body).difference.message)
    flag = page.locator(".flags .notice:visible", has_text=FLAGS["record_mismatch"])
    expect(flag).to_contain_text(HOSTILE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_refusal_names_its_check_and_move(site, page):
    refusal = judge(impossible_body())
    page.goto(f"{site.url}/verify")
    choose(page, encode(impossible_body()))
    expect(page.locator("[data-text=problem]")).to_have_text(PROBLEMS[refusal.code])
    expect(page.locator("[data-if=refused]")).not_to_contain_text("_")
    expect(page.locator("[data-text=place]")).to_contain_text(f"Move {refusal.move + 1}")
    expect(page.locator("[data-if=accepted]")).to_be_hidden()
    forgive(page, 422)


def test_an_unreadable_file_says_why(site, page):
    page.goto(f"{site.url}/verify")
    for content, reason in [
        (b"", "it is empty"),
        (b"{}", "not a transcript"),
        (lzma.compress(b"{}")[:-4], "damaged xz"),
        (b"PK\x03\x04...", "a zip file"),
        (gzip.compress(b"{}")[:-5], "damaged gzip"),
        (gzip.compress(bytes(MAX_BODY_BYTES + 1), 1), "once unpacked"),
    ]:
        choose(page, content)
        expect(page.get_by_role("status").first).to_contain_text(reason)
        expect(page.locator(".verdict").first).to_be_hidden()
    forgive(page, 400)
    forgive(page, 413)


def test_the_route_gives_the_verifiers_own_verdict(site):
    body = honest_body("OTHER")
    reply = httpx.post(f"{site.url}/api/verify", json=body).json()
    verdict = msgspec.json.decode(encode(judge(body)))
    new = {"stored": None, "repeats": None, "log": None, "setAside": False}
    assert reply == {"ok": True, "verdict": verdict, "finished": True, "counts": True, "rankedSeed": False} | new
    packed = httpx.post(f"{site.url}/api/verify", content=gzip.compress(encode(body)))
    assert packed.json() == reply


def test_every_dropped_file_is_read_however_it_is_packed(site, page):
    body = encode(honest_body(model="packed"))
    files = {
        "a.xz": lzma.compress(body[:99]) + bytes(4) + lzma.compress(body[99:], preset=0),
        "b.gz": gzip.compress(body[:99]) + gzip.compress(body[99:]),
        "c.zst": compress(body, "zstd"),
        "d.gz": gzip.compress(body.decode().encode("utf-16")),
    }
    page.goto(f"{site.url}/verify")
    making = """files => {
        const sent = new DataTransfer();
        for (const [name, bytes] of files) sent.items.add(new File([new Uint8Array(bytes)], name));
        return sent;
    }"""
    for names in (["d.gz"], ["a.xz", "b.gz", "c.zst"]):
        transfer = page.evaluate_handle(making, [[name, list(files[name])] for name in names])
        page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})
    expect(page.get_by_role("status")).to_contain_text([f"{name} is accepted" for name in files])


def test_a_hosted_game_gets_the_answer_that_submitting_it_would(page):
    with threaded_board() as client:
        player = KeyHolder(client)
        ended = player.lose(player.deal())
        body = player.transcript(ended).json()
        renamed = body | {"model": body["model"] | {"name": "other", "modelId": "other"}}
        page.goto(f"{client.url}/verify")
        choose(page, encode(body))
        expect(page.get_by_role("link", name=f"run {ended['runId']}")).to_be_visible()
        choose(page, encode(renamed))
        expect(page.locator(".status.bad")).to_contain_text("is refused")
        expect(page.locator("[data-text=problem]").first).to_have_text(PROBLEMS["not_dealt"])
        verified, submitted = (client.post(path, json=renamed) for path in ("/api/verify", "/api/runs"))
    assert (verified.status_code, submitted.status_code, submitted.json()["code"]) == (422, 422, "not_dealt")
    assert verified.json().items() > submitted.json().items()
    forgive(page, 422)
