"""Outcomes, labels and flags."""

import copy
import datetime

import msgspec
import pytest

from server.runs.redaction import redact_json
from shared_scoring.catalog.decks import DECKS, STAKES
from shared_scoring.system.releases import Release
from shared_scoring.transcript.codec import decode_transcript
from shared_scoring.verify import verify
from tests.games import body_of, honest_body, judge, long_body


def codes(verdict):
    return {flag.code for flag in verdict.flags}


def unfinished(outcome, *extra_moves):
    """One blind selected, and then only moves that change nothing."""
    body = honest_body()
    state = body["moves"][1]["state"]
    body["moves"] = [body["moves"][0], *({"state": state} | move for move in extra_moves)]
    body["finalState"] = state
    body["runRecord"] |= {"outcome": outcome, "finalState": None}
    return body


REFUSED, PEEK = {"tool": "fly", "illegal": "no"}, {"tool": "get_game_state"}


@pytest.mark.parametrize("deck", DECKS)
@pytest.mark.parametrize("stake", STAKES)
def test_an_honest_game_has_no_flags(deck, stake):
    verdict = judge(honest_body(deck=deck, stake=stake))
    assert (verdict.outcome, verdict.flags, verdict.held_back, verdict.evidence) == ("lost", (), False, "replayed")


@pytest.mark.parametrize(
    ("claimed", "moves", "outcome"),
    [
        ("cap", [], "cap"),
        ("error", [REFUSED] * 9, "error"),
        ("won", [], "error"),
        ("lost", [], "error"),
        ("stuck", [], "stuck"),
        ("error", [REFUSED] * 10, "stuck"),
        ("cap", [PEEK] * 14, "cap"),
        ("cap", [PEEK, REFUSED, PEEK] * 5, "stuck"),
    ],
)
def test_the_outcome_is_derived(claimed, moves, outcome):
    assert judge(unfinished(claimed, *moves)).outcome == outcome


def test_a_lost_game_cannot_be_passed_off_as_an_outage_or_a_win():
    for claim in ("error", "won"):
        body = honest_body()
        body["runRecord"] |= {"outcome": claim, "won": True}
        body["finalState"]["won"] = True
        verdict = judge(body)
        assert (verdict.outcome, verdict.score) == ("lost", judge(honest_body()).score)
        assert codes(verdict) == {"record_mismatch"}


def test_a_game_without_its_final_state_is_still_lost():
    body = honest_body()
    body["finalState"] = body["runRecord"]["finalState"] = None
    assert judge(body).outcome == "lost"


def test_official_needs_a_live_release_and_an_agreeing_score():
    body = honest_body()
    release = Release(body["evalVersion"], body["codeHash"], datetime.date(2026, 1, 1), False)
    assert judge(body, [release]).official
    assert not judge(body).official
    assert not judge(body, [Release(release.version, release.hash, release.date, True)]).official
    body["runRecord"]["score"] = judge(body).evalatro_score
    assert judge(body, [release]).official
    body["runRecord"]["score"] = 99
    verdict = judge(body, [release])
    assert (verdict.official, verdict.held_back, codes(verdict)) == (False, False, {"score_mismatch"})


def test_a_clock_that_runs_backwards_is_only_a_flag():
    body = honest_body()
    body["moves"][1]["ts"], body["moves"][2]["ts"] = 2_000, 1_000
    verdict = judge(body)
    assert ([(flag.code, flag.move) for flag in verdict.flags], verdict.held_back) == ([("clock_order", 2)], False)


def padded(filler, refusals):
    body = honest_body(target_ante=1)
    state = body["moves"][1]["state"]
    body["moves"][1:1] = [{"state": state} | REFUSED] * refusals + filler(state)
    return judge(body)


def peeks(state):
    return [{"state": state} | PEEK] * 12


def shuffles(state):
    swapped = copy.deepcopy(state)
    swapped["hand_cards"].reverse()
    move = {"tool": "rearrange_hand", "args": {"order": list(range(8))[::-1]}}
    return [{"state": state} | move, {"state": swapped} | move] * 6


@pytest.mark.parametrize("filler", [peeks, shuffles])
def test_padding_holds_a_run_back_only_where_it_lifts_the_score(filler):
    lifted, harmless = padded(filler, refusals=5), padded(filler, refusals=0)
    assert "padding" in codes(lifted)
    assert lifted.held_back
    assert "idle_moves" in codes(harmless)
    assert not harmless.held_back


def test_an_unconfirmed_rule_flags_but_does_not_refuse():
    body = honest_body(deck="YELLOW")
    for state in [move["state"] for move in body["moves"]] + [body["finalState"]]:
        state["money"] = 15
    verdict = judge(body)
    assert (codes(verdict), verdict.evidence) == ({"unconfirmed_rule"}, "consistent")


@pytest.mark.parametrize(("stake", "refused"), [("WHITE", True), ("GOLD", False)])
def test_the_green_decks_payout_is_confirmed_but_a_stakes_is_not(stake, refused):
    body = long_body("LONG6", deck="GREEN", stake=stake, target_ante=1)
    assert not judge(body).flags
    paid = next(index for index, move in enumerate(body["moves"]) if move["tool"] == "cash_out") + 1
    final = body["moves"][paid]["state"]
    verdict = judge(body_of(body["moves"][:paid], final | {"money": final["money"] + 1}))
    assert verdict.code == "money_changed" if refused else codes(verdict) == {"unconfirmed_rule"}


def test_usage_that_is_partly_unknown_is_not_reported_as_a_total():
    body = honest_body()
    body["runRecord"]["costPartial"] = True
    tally = judge(body).tally
    assert (tally.cost_usd, tally.tokens_in) == (None, body["runRecord"]["tokensIn"])


@pytest.mark.parametrize(
    ("host", "cost"),
    [("openrouter.ai", None), ("api.x.ai:443", None), ("local", 0), ("localhost:11434", 0), ("[::1]:8080", 0)],
)
def test_a_cost_of_zero_is_known_only_on_a_local_host_or_to_an_older_verifier(host, cost):
    body = honest_body()
    body["model"]["baseURLHost"] = host
    assert judge(body).tally.cost_usd == 0.01
    body["runRecord"]["costUsd"] = 0
    assert judge(body).tally.cost_usd == cost
    sent = msgspec.json.encode(body)
    assert verify(decode_transcript(redact_json(sent))).tally.cost_usd == cost
    assert verify(decode_transcript(sent), version=2).tally.cost_usd == 0
