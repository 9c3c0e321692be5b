"""Made-up keys, under encodings that are composed at random."""

import base64
import html
import json
import random
import string
import textwrap
from urllib.parse import quote, quote_plus

import pytest

from runner.players.llm.values import kept_text
from runner.privacy import HIDDEN, scrubber
from runner.settings import load_sources

KEY = "Tr0ub&4dor-horse<3x"


def go(text):
    return json.dumps(text)[1:-1].replace("&", r"\u0026").replace("<", r"\u003c").replace(">", r"\u003e")


def partly(spell, always):
    return lambda text, rng: "".join(spell(c) if c in always or rng.random() < 0.3 else c for c in text)


def in_base64(text, rng):
    encode = rng.choice([base64.b64encode, base64.urlsafe_b64encode])
    encoded = encode((" " * rng.randrange(3) + text + " " * rng.randrange(3)).encode()).decode()
    lines = textwrap.wrap(encoded.rstrip(rng.choice(["", "="])), rng.choice([7, 64, 76]), break_on_hyphens=False)
    return rng.choice(["", "\n", "\r\n  "]).join(lines)


ENCODINGS = [
    lambda text, _: go(text),
    lambda text, _: json.dumps(text)[1:-1].replace("/", r"\/"),
    lambda text, _: quote(text),
    lambda text, _: quote_plus(text),
    lambda text, _: html.escape(text),
    partly(lambda c: "".join(f"%{byte:02x}" for byte in c.encode()), "%"),
    partly(lambda c: f"&#{ord(c)};", "&"),
    partly(lambda c: f"&#x{ord(c):X};", "&"),
    partly(lambda c: f"\\u{ord(c):04X}", "\\"),
    in_base64,
    in_base64,
]


def hide(key):
    return scrubber(load_sources({"BASE_KEY": key})).text


@pytest.mark.parametrize("seed", range(4))
def test_only_the_span_of_an_encoded_key_is_replaced(seed):
    rng = random.Random(seed)
    before, after = "Ünï 100% &amp; \\n a%20b «", "» aGVsbG8gd29ybGQ= \\u0026"
    for _ in range(150):
        key = "k7" + "".join(rng.choices(string.ascii_letters + string.digits + "&<>\"'/+=-_é", k=rng.randint(8, 40)))
        encoded, chosen = key, rng.choices(ENCODINGS, k=rng.randint(1, 4))
        for encode in chosen:
            encoded = encode(encoded, rng)
        scrub = hide(key)
        assert scrub(before + after) == before + after
        shown = scrub(before + encoded + after)
        if in_base64 in chosen:  # which has spaces of its own around the key
            assert shown.startswith(before)
            assert shown.endswith(after)
            assert shown.count(HIDDEN) == 1, (key, encoded)
        else:
            assert shown == before + HIDDEN + after, (key, encoded)


@pytest.mark.parametrize("key", [KEY, "p%41ss&amp;w0rd", r"back\nslash\\9", "two w0rds 😀 ok"])
def test_a_key_that_itself_looks_encoded_is_hidden_whole(key):
    wrapped = "\n".join(textwrap.wrap(base64.b64encode(go(key).encode()).decode(), 10, break_on_hyphens=False))
    for spelling in (key, go(key), go(go(key)), quote(quote(key)), quote_plus(key), html.escape(key), wrapped):
        assert hide(key)(f"got {spelling}.") == f"got {HIDDEN}."


def test_an_encoded_part_of_a_key_and_an_encoded_unknown_key_are_hidden():
    assert hide(KEY)(f"got {go(KEY[:15])} and sk%2Dproj%2D{'Zq7' * 9}.") == f"got {HIDDEN} and {HIDDEN}."


@pytest.mark.parametrize("unit", ["%25", "\\", "&amp;", "&#99999999;", r"\ud800", r"\U001fffff", "Vm0wd2Qy", "=", "é"])
def test_awkward_text_is_left_as_it_is(unit):
    assert hide(KEY)(f"{unit * 2_000} {go(KEY)}") == f"{unit * 2_000} {HIDDEN}"


def test_only_the_start_of_a_long_answer_is_read_and_no_cut_leaves_half_a_key():
    read, scrub = [], hide(KEY)
    text = "x " * 45 + go(KEY) + " %2525&amp;" * 2**18
    assert kept_text(text, lambda part: read.append(len(part)) or scrub(part), 100) == "x " * 45 + f"{HIDDEN} …"
    assert sum(read) < 2**17
    shrinking = "".join(f"sk-{'Zq7' * 7_000} {go(KEY)} " for _ in range(4))
    assert kept_text(shrinking, scrub, 100) == f"{HIDDEN} " * 8
