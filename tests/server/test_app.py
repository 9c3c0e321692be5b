from server.app import create_app
from tests.boards import board_settings


def test_the_site_registers_only_pages_and_their_files():
    handlers = [(route.path, each) for route in create_app(board_settings("")).routes for each in route.route_handlers]
    of_site = {path for path, handler in handlers if handler.fn.__module__.startswith("server.web")}
    first_parts = {path.split("/")[1] for path in of_site}
    pages = {"", "about", "compare", "game", "live", "log", "model", "snapshots", "tracks", "verify"}
    assert first_parts == {*pages, "figures", "static"}
