"""The routes of the site's pages."""

from server.web.pages import compare, figures, game, general, leaderboard, model, snapshots, tracks

ROUTES = (
    general.about_page,
    compare.compare_page,
    figures.cost_svg,
    figures.ranking_svg,
    game.game_page,
    leaderboard.leaderboard_page,
    general.live_page,
    general.log_page,
    model.model_page,
    snapshots.snapshot_page,
    snapshots.snapshots_page,
    tracks.tracks_page,
    general.verify_page,
)
