from urllib.parse import quote

import msgspec
import pytest

from server.runs.public.timeline import PlayedRound
from server.web.charts.chips import BOTTOM, TOP, chips_chart
from tests.boards import board_client
from tests.games import honest_body


def test_ids_windows_the_download_and_bad_parameters():
    body = honest_body()
    body["runRecord"]["gameId"] = game_id = "a//模型:100%2F?/"
    sent = msgspec.json.format(msgspec.json.encode(body))
    total = len(body["moves"])
    with board_client() as client:
        run_id = client.post("/api/runs", content=sent).json()["runId"]
        assert run_id in client.get(f"/game/{quote(game_id, safe='/:')}").text
        download = client.get("/api/transcript", params={"game": game_id})
        assert (download.content, run_id in download.headers["content-disposition"]) == (sent, True)

        whole = client.get(f"/api/game?game={run_id}").json()
        middle, end = (client.get(f"/api/moves?game={run_id}&from={at}&count=2").json() for at in (1, total - 1))
        assert (middle["moves"], middle["nextState"]) == (whole["moves"][1:3], whole["moves"][3]["state"])
        assert (end["moves"], end["nextState"], end["total"]) == (whole["moves"][-1:], whole["finalState"], total)

        bad = [f"/api/moves?game={run_id}&{query}" for query in ("from=-1", f"from={total + 1}", "count=0", "count=51")]
        bad += ["/api/moves", "/api/transcript"]
        assert {client.get(path).status_code for path in bad} == {400}
        missing = ["/game/x/y", "/game/%00", "/game/%ff", "/api/moves?game=x", "/api/transcript?game=%00"]
        assert {client.get(path).status_code for path in missing} == {404}

        unrecorded = honest_body(variant=1)
        del unrecorded["finalState"]
        run_id = client.post("/api/runs", json=unrecorded).json()["runId"]
        assert f'max="{total - 1}"' in client.get(f"/game/{run_id}").text
        assert client.get(f"/api/moves?game={run_id}").json()["nextState"] is None


@pytest.mark.parametrize("figures", [[(0, 0)], [(-5, 1e-300)], [(1.7e308, 300), (0, -1e308)], [(300, 300)] * 500])
def test_the_chart_holds_absurd_numbers(figures):
    chart = chips_chart([PlayedRound(0, 0, ante, "", *pair) for ante, pair in enumerate(figures)])
    assert all(TOP <= y <= BOTTOM for column in chart.columns for y in (column.chips_y, column.target_y))
    assert len(chart.lines) <= 7
    assert sum(bool(column.label) for column in chart.columns) <= 14
