"""A score for each fold, beside their mean and the score of not learning at all."""

from ..analysis.outline import Outline
from ..analysis.replay import Replay
from ..training.metrics import METRICS
from ..training.splits import split_key
from ..words import METRIC_NAMES
from .panel import (
    BLUE,
    GREY,
    ORANGE,
    Control,
    Json,
    Panel,
    View,
    axis,
    faded,
    name_axis,
    rule,
    slots,
)


def metric_control(view: View) -> Control:
    return Control.of(view, "metric", "Score", {name: METRIC_NAMES[name] for name in METRICS})


def folds_panel(replay: Replay, view: View, ghost: Outline | None = None) -> Panel:
    settings, names = replay.run.settings, replay.run.data.class_names
    metric = metric_control(view)
    title, scores = METRIC_NAMES[metric.value], replay.metric(metric.value)
    folds = [str(number) for number in range(scores.shape[1])]
    means, floor = scores.mean(axis=1), replay.commonest_class_score(metric.value)
    bars: Json = {
        "type": "bar",
        "x": slots(folds),
        "y": scores[-1],
        "width": 0.62 if len(folds) > 2 else 0.3,
        "marker": {"color": faded(BLUE, 0.55), "line": {"color": BLUE, "width": 1}},
        "texttemplate": "%{y:.3f}" if len(folds) <= 10 else "",
        "textposition": "inside",
        "insidetextanchor": "start",
        "textangle": 0,
        "customdata": [f"fold:{fold}" for fold in folds],
        "hovertemplate": "%{y:.4f}<extra></extra>",
        "showlegend": False,
    }
    traces = [bars]
    shapes = [
        rule("y", float(means[-1]), ORANGE, "solid", name="Mean"),
        rule("y", floor, GREY, name=f"Always the commonest class: {floor:.3f}"),
    ]
    if ghost and ghost.status != "diverged":
        before = ghost.metric(metric.value, settings.positive)
        if split_key(ghost.settings) == split_key(settings):
            hollow = {"color": "rgba(0,0,0,0)", "line": {"color": GREY, "width": 1.5}}
            outlines = {"y": before, "marker": hollow, "texttemplate": "", "hoverinfo": "skip"}
            named = {"name": "Previous", "showlegend": True, "legendrank": 2000}
            traces.append(
                bars | outlines | named | {"hovertemplate": "", "width": bars["width"] + 0.12}
            )
        else:
            shapes.append(
                rule("y", float(before.mean()), faded(ORANGE, 0.6), "dot", name="Previous")
            )

    controls, scored_on = [metric], f"averaged over the {len(names)} classes"
    if metric.value == "accuracy":
        scored_on = "the share of test rows that it got right"
    elif replay.positive is not None:
        scored_on = f"with “{names[replay.positive]}” as the positive class"
        options = {str(code): f"Positive: {name}" for code, name in enumerate(names)}
        controls.append(Control("positive", "Positive class", options, str(replay.positive)))
    notes = [f"Mean {mean:.4f}, {scored_on}." for mean in means]
    layout = {
        "xaxis": name_axis("Fold", folds)
        if len(folds) > 1
        else name_axis("", ["Hold-out"], range=[-0.5, 0.5]),
        "yaxis": axis(title, range=[0, 1.04]),
        "shapes": shapes,
        "barmode": "overlay",
        "showlegend": True,
        "uirevision": len(folds),
    }
    tracks = {
        "data.0.y": scores,
        "layout.shapes.0.y0": means,
        "layout.shapes.0.y1": means,
        "note": notes,
    }
    return Panel(
        "folds",
        f"{title} per fold",
        traces,
        layout,
        notes[-1],
        controls,
        replay.epochs,
        tracks,
        "rows",
    )
