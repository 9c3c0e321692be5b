import msgspec

from tests.boards import board_client
from tests.games import honest_body


def test_an_empty_board_says_how_to_send_a_run_then_opens_on_the_track_that_has_one():
    with board_client() as client:
        assert "runner submit FILE" in client.get("/").text
        body = honest_body()
        body["config"]["game"] = "practice"
        client.post("/api/runs", content=msgspec.json.encode(body)).raise_for_status()
        opened = client.get("/").text
        assert "The main track has no runs yet" in opened
        assert "test-model" in opened
        assert "No runs on this track yet" in client.get("/?game=real").text
