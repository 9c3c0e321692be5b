"""The maintainers' log."""

from playwright.sync_api import expect

from server.api.reading import LOG_PAGE
from tests.boards import migrated_database, sql, threaded_board
from tests.maintaining import command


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
