"""Running the `server` command on a test's board."""

from concurrent.futures import ThreadPoolExecutor

from click.testing import CliRunner

from server.cli import main


def command(database, *arguments, ok=True, typed=None):
    """What it printed."""
    with ThreadPoolExecutor(1) as thread:  # Playwright keeps a loop running in the main one.
        settings = {"DATABASE_URL": database}
        result = thread.submit(CliRunner().invoke, main, arguments, typed, settings, catch_exceptions=False).result()
    assert (result.exit_code == 0) == ok, result.output
    return result.output


def act(database, *arguments, **options):
    return command(database, *arguments, "--reason", "for a test", **options)


def submit(client, body, key=None):
    return client.post("/api/runs", json=body, headers={"Authorization": f"Bearer {key * 43}"} if key else {}).json()


def logged(client):
    return [(entry["act"], entry["subject"]) for entry in reversed(client.get("/api/log").json()["entries"])]


def counted(client, query=""):
    """The counted runs of each model that the board shows."""
    return {row["modelId"]: row["scored"] for row in client.get(f"/api?{query}").json()["leaderboard"]}
