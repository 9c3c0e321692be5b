"""Which entries are confirmed, and which of them a line shows."""

from types import SimpleNamespace

from shared_scoring.leaderboard.evidence import Check
from shared_scoring.leaderboard.ranking import RANKED_SEEDS, STANDARD_TRACKS, Cell
from shared_scoring.leaderboard.table import Names, Table, leaderboard, run_totals
from shared_scoring.verdict import Tally

REAL, HOSTED, _ = STANDARD_TRACKS
TALLY = Tally(**dict.fromkeys(Tally.__struct_fields__, 0) | {"served_models": ()})


def games(who, count=24, score=10, *, at=0, track=HOSTED, setup="", **marks):
    run = SimpleNamespace(track=track, outcome="lost", evidence="replayed", held_back=False)
    whose = {"track": track, "model_id": "m", "setup": setup, "submitter": who, "trusted": who == "maintainer"}
    for number in range(at, at + count):
        cell = Cell(**whose, seed=RANKED_SEEDS[number % 8], total=score, counted_at=[number])
        yield run_totals(cell, Names(number, who, setup), run, TALLY, counted=True, run_id=f"{who}{number}", **marks)


def check(who, result="passed", count=24, at=0):
    return Check(who, result, [f"{who}{number}" for number in range(at, at + count)])


def rows(*entries, checks=()):
    [own] = leaderboard(Table((totals for entry in entries for totals in entry), checks=checks).rows())
    return [entry.row for entry in own]


def test_a_confirmed_row_is_ranked_then_trusted_then_earliest_unless_one_is_chosen():
    checks = check("early"), check("late", at=50)

    def first(*others, **late):
        found = rows(games("early"), games("late", score=90, at=50, **late), *others, checks=checks)
        assert [row.leading for row in found if row.tier == "confirmed"].count(True) == 1
        return found[0].submitter, found[0].rank, found[0].led

    assert first(games("maintainer", 23)) == ("early", 1, False)
    assert first(games("maintainer", at=99)) == ("maintainer", 1, False)
    assert first(games("maintainer", led=1), led=2) == ("late", 1, True)
    assert first(games("stranger", led=3)) == ("early", 1, False)


def test_each_submitter_has_one_self_reported_line():
    found = rows(games("a"), games("a", score=90, at=50, setup="second"), games("b", score=50, at=99))
    assert [(row.submitter, row.rank, row.entries_begun) for row in found] == [("a", 2, 2), ("a", None, 2), ("b", 1, 1)]


def test_resigned_games_count_in_the_mean_but_not_toward_the_24():
    [short] = rows(games("a", 23, 24), games("a", 1, 0, at=50, abandoned=True))
    [enough] = rows(games("a", 24, 25), games("a", 1, 0, at=50, abandoned=True))
    assert (short.standing, short.avg_score, enough.standing, enough.avg_score) == ("provisional", 23, "ranked", 24)


def test_withdrawn_games_are_told_apart_and_take_their_failed_check_with_them():
    [row] = rows(games("a", 24, 2, withdrawn=True), games("a", 24, 26.7, at=50), checks=[check("a", "failed")])
    assert (row.avg_score, row.rank, row.spot_check, row.withdrawn, row.withdrawn_mean) == (26.7, 1, None, 24, 2)
    assert (row.left_out, row.left_out_why.withdrawn, row.left_out_why.flagged) == (24, 24, 0)


def test_on_fixed_seeds_a_pass_is_only_a_mark():
    [row] = rows(games("a", track=REAL), checks=[check("a")])
    assert (row.tier, row.spot_check, row.rank) == ("self_reported", "passed", 1)


def test_a_failed_entry_has_no_rank_even_if_it_is_trusted():
    [row] = rows(games("maintainer"), checks=[check("maintainer", "failed")])
    assert (row.tier, row.standing, row.rank, row.avg_score) == ("confirmed", "unranked", None, 10)
