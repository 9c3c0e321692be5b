"""One module a page."""

from server.web.pages import about, compare, figures, game, leaderboard, live, log, model, snapshots, verify

ROUTES = (
    about.about_page,
    compare.compare_page,
    figures.cost_svg,
    figures.ranking_svg,
    game.game_page,
    leaderboard.leaderboard_page,
    live.live_page,
    log.log_page,
    model.model_page,
    snapshots.snapshot_page,
    snapshots.snapshots_page,
    verify.verify_page,
)
