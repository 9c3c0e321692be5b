"""Every route of the site."""

from server.web import (
    about_page,
    assets,
    compare_page,
    game_page,
    leaderboard_page,
    live_page,
    log_page,
    model_page,
    verify_page,
)

ROUTES = [
    route
    for module in (
        assets,
        leaderboard_page,
        compare_page,
        model_page,
        game_page,
        live_page,
        verify_page,
        about_page,
        log_page,
    )
    for route in module.ROUTES
]
