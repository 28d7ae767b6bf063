"""Tune by hand with the whole map in view, and see how much of a score is luck."""

from functools import partial

import numpy as np

from core.analysis.landscape import AXIS_VALUES, Landscape, Place, Plan
from core.analysis.luck import luck_steps
from core.analysis.sweep import sweep_steps
from core.analysis.yardsticks import safe_rate
from core.charts.folds import metric_control
from core.charts.panel import Scene
from core.charts.tuning import curve_panel, luck_panel, map_panel
from core.training.folds import Fold
from core.training.splits import make_splits
from core.words import METRIC_NAMES, SETTING_NAMES, counted, in_sentence, number, value_name
from pages.shared.bench import QUICK
from pages.shared.layout import row, status_line
from pages.shared.navigation import navigate
from pages.shared.progress import job_progress
from pages.shared.setting_help import idle_reason
from pages.shared.sidebar import sidebar
from pages.shared.stage import stage
from pages.shared.text import say
from pages.shared.visit import Visit
from pages.shared.widgets import button, view_dropdown, view_tabs

_COLOURS = {name: METRIC_NAMES[name] for name in ("f1", "accuracy", "log_loss")}
_SEEDS = {str(count): f"{count} seeds" for count in (200, 100, 50, 20)}


def show(visit: Visit) -> None:
    sidebar(visit)
    controls = row("bottom")
    with controls:
        tab = view_tabs(visit, "tune", "View", {"map": "Map", "luck": "Was it luck?"})
    if tab == "map":
        with controls:
            fields = {field: SETTING_NAMES[field] for field in AXIS_VALUES}
            across = view_dropdown(visit, "across", "Across", fields)
            del fields[across]
            down = view_dropdown(visit, "down", "Down", fields)
            metric = view_dropdown(visit, "colour", "Colour", _COLOURS)
        _map(visit, _plan(visit, down, across), metric)
    else:
        with controls:
            n_seeds = int(view_dropdown(visit, "seeds", "Repeats", _SEEDS, width=160))
            metric = view_dropdown(visit, "metric", "Score", metric_control({}).options, width=160)
        _luck(visit, n_seeds, metric)


def _plan(visit: Visit, down: str, across: str) -> Plan:
    """Return the map around the current settings. One that already holds them is kept."""
    source, plan = visit.memo.get("map", (None, None))
    same_axes = plan and (plan.down.field, plan.across.field) == (down, across)
    if not (same_axes and source == visit.current.source and plan.place_of(visit.settings)):
        plan = Plan.around(visit.data, visit.settings, down, across)
        visit.memo["map"] = visit.current.source, plan
    return plan


def _map(visit: Visit, plan: Plan, metric: str) -> None:
    steps = partial(sweep_steps, visit.data, plan.settings, plan.grid)
    sweep = visit.jobs.ask("sweep", (visit.current.source, plan), steps, wait=QUICK)
    landscape, current = Landscape(plan, sweep.result, metric), plan.place_of(visit.settings)
    done, total = len(landscape.rows), plan.shape[0] * plan.shape[1]
    with status_line(visit):
        job_progress(visit, "sweep", sweep, done / total, f"{done} of {total} cells")
        if sweep.state == "finished":
            say(_summary(visit, landscape), "info")
        if landscape.best and not sweep.running:
            button("Open the best", partial(_open, visit, landscape, landscape.best))

    def open_cell(cell: str) -> None:
        down, across = map(int, cell.split(":"))
        if down < plan.shape[0] and across < plan.shape[1]:
            _open(visit, landscape, (down, across))

    through = current or plan.place_of(plan.settings) or (0, 0)
    panels = [map_panel(landscape, current), curve_panel(landscape, through, _safe_rate(visit))]
    tall = "max(330px, 58vh - 110px) max(210px, 42vh - 118px)"
    stage(visit, Scene(panels, columns="1fr", row_height=tall), "map", open_cell)


def _summary(visit: Visit, landscape: Landscape) -> str:
    plan, best = landscape.plan, landscape.best
    if best is None:
        return "Every cell diverged. Try a lower rate or penalty."
    cell, name = plan.cell(best), in_sentence(METRIC_NAMES[landscape.metric])
    where = " and ".join(
        f"{in_sentence(SETTING_NAMES[field])} {value_name(field, getattr(cell, field))}"
        for field in plan.grid
    )
    noise = f"{counted(len(landscape.as_good), 'other cell')} cannot be told from it."
    if cell.n_folds == 1:
        noise = "One hold-out cannot tell it from the others: choose folds for that."
    elif "folds" in plan.grid:
        noise = f"Of those with the same folds, {noise}"
    idle = [idle_reason(visit, field) for field in plan.grid if "trainer" not in plan.grid]
    if cell.split != visit.settings.split:
        idle.append("The map uses stratified folds in place of the hold-out.")
    return (
        f"Best {name}: {number(landscape.means[best], 4)}, at {where}. {noise} The best of "
        f"{len(landscape.rows)} tries flatters itself, so expect a little less on new rows. "
        + next(filter(None, idle), "")
    )


def _open(visit: Visit, landscape: Landscape, place: Place) -> None:
    visit.open_on_train_page(visit.current._replace(settings=landscape.plan.cell(place)))
    if (losses := landscape.by_fold("log_loss").get(place)) is not None:
        visit.memo["opened cell"] = visit.current, float((losses / len(losses)).sum())


def _safe_rate(visit: Visit) -> float | None:
    data, settings = visit.data, visit.settings
    if settings.trainer == "sklearn":
        return None
    return visit.kept(
        "safe rate",
        visit.current,
        lambda: safe_rate(Fold.fit(data, make_splits(data, settings)[0], settings), settings),
    )


def _luck(visit: Visit, n_seeds: int, metric: str) -> None:
    bench, settings = visit.bench, visit.settings
    bench.follow(visit.current, visit.data)
    current = None
    if (
        bench.latest
        and bench.experiment == visit.current
        and bench.latest.outline.status != "diverged"
    ):
        current = float(bench.latest.outline.metric(metric, settings.positive).mean())
    steps = partial(luck_steps, visit.data, settings, n_seeds)
    luck = visit.jobs.ask("luck", (visit.current.changed(seed=0), n_seeds), steps, wait=QUICK)
    scores = np.empty(0) if luck.result is None else luck.result[metric].to_numpy()
    with status_line(visit):
        job_progress(
            visit, "luck", luck, len(scores) / n_seeds, f"{len(scores)} of {n_seeds} seeds"
        )
        if luck.state == "finished":
            say(_spread(scores, METRIC_NAMES[metric], settings.split == "kfold"), "info")
    scene = Scene([luck_panel(scores, metric, current)], columns="1fr")
    scene.row_height = "max(330px, 100vh - 220px)"
    stage(visit, scene, "luck")


def _spread(scores: np.ndarray, name: str, in_file_order: bool) -> str:
    good = scores[~np.isnan(scores)]
    if not len(good):
        return "Every seed diverged, so this is no bad luck. Lower the rate or the penalty."
    words = (
        f"{name} runs from {good.min():.4f} to {good.max():.4f} on luck alone, with a mean of "
        f"{good.mean():.4f}. {np.count_nonzero(good == 1)} of {len(scores)} splits are perfect."
    )
    if len(good) < len(scores):
        words += f" {len(scores) - len(good)} diverged."
    if in_file_order:
        words += " Your folds are in file order, which no seed changes, so they are shuffled here."
    return words


if __name__ == "__main__":
    navigate()
