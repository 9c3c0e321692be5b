"""The maintainers' log."""

from playwright.sync_api import expect

from server.api.reading import LOG_PAGE
from tests.boards import migrated_database, sql, threaded_board
from tests.games import honest_body
from tests.maintaining import act, command, submit


def test_the_footer_leads_to_a_paged_log(page):
    database = migrated_database()
    with threaded_board(database) as board:
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(f"{board.url}/about")
        page.locator("footer").get_by_role("link", name="Maintainers' log").click()
        expect(page.get_by_text("nothing yet")).to_be_visible()

        command(database, "block", "anonymous", "--reason", "<b data-hostile>A flood</b>")
        older = "INSERT INTO log (act, subject, detail, reason) SELECT 'merge', $2, 'into b', 'One model'"
        sql(database, f"{older} FROM generate_series(1, $1)", LOG_PAGE, "<i data-hostile>" + "a b" * 60)
        page.reload()
        expect(page.locator(".log li")).to_have_count(LOG_PAGE)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.get_by_role("link", name="Older").click()
        expect(page.locator(".log li")).to_contain_text(["<b data-hostile>A flood</b>"])
        expect(page.get_by_role("link", name="Older")).to_have_count(0)


def test_the_log_shows_handles_and_a_merged_models_page_is_headed_by_its_own_name(page):
    database = migrated_database()
    with threaded_board(database) as board:
        submit(board, honest_body(model="alias") | {"submitter": "<b data-hostile>Ann"}, "a")
        submit(board, honest_body("ELSE", model="proper"), "b")
        act(database, "trust", "<b data-hostile>Ann")
        act(database, "merge", "alias", "proper")
        page.goto(f"{board.url}/log")
        expect(page.locator(".log .handle")).to_have_text(["<b data-hostile>Ann"])
        for name in ("alias", "proper"):
            page.goto(f"{board.url}/model/{name}")
            expect(page.locator("h1")).to_have_text("proper")
            expect(page.locator(".model-head .lead")).to_contain_text("sent as alias")
        assert {row["model"] for row in board.get("/api/entries").json()["entries"]} == {"proper"}
