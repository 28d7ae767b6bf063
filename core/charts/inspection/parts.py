"""Pieces that several of the Inspect page's charts are made from."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...arrays import Floats
from ...training.run import Run
from ..panel import Json, Panel, Scene, as_text, axis, name_axis, slots


def playing(run: Run, epochs: Any, panels: list[Panel], **options: Any) -> Scene:
    """Return a scene whose panels' tracks all follow these epochs."""
    for panel in panels:
        panel.epochs = epochs
        if "note" in panel.tracks:
            panel.note = panel.tracks["note"][-1]
    paused_by = "scikit-learn has no epochs" if run.settings.trainer == "sklearn" else ""
    return Scene(panels, epochs, paused_by=paused_by, **options)


def named_bars(
    names: Sequence[str], values: Floats, colours: Sequence[str], title: str
) -> tuple[Json, Json]:
    """Return the trace and the layout of bars that lie flat, the first on top."""
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": slots(names),
        "marker": {"color": list(colours)},
        "hovertext": [as_text(name, 60) for name in names],
        "textposition": "none",
        "hovertemplate": "%{hovertext}: %{x:.4g}<extra></extra>",
    }
    layout = {
        "xaxis": axis(title, (0,), zeroline=True, zerolinecolor="#8A8F98"),
        "yaxis": name_axis("", names, 24, autorange="reversed"),
        "bargap": max(0.25, 1 - len(names) / 7),
        "uirevision": str(values),
    }
    return bars, layout


def epoch_axis(last: int) -> Json:
    return axis("Epoch", (0, max(int(last), 1)), exponentformat="none")


def points(x: Any, y: Any, name: str, colour: str, size: float, **marker: Any) -> Json:
    style = {"color": colour, "size": size, **marker}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": style}


def span(*values: Floats) -> tuple[float, float]:
    """Return the least and the greatest of some arrays and zero, with a little room."""
    low = min(np.min(one, initial=0) for one in values)
    return 1.04 * float(low), 1.04 * float(max(np.max(one, initial=0) for one in values))
