"""Look inside a run, one view at a time. Nothing here changes the run."""

import streamlit as st

from core.analysis.scoring import LARGEST
from core.words import number
from pages.inspection import boundary, margins, rows, threshold, update, weights
from pages.inspection.look import Look
from pages.shared.layout import row, show_problem
from pages.shared.navigation import navigate
from pages.shared.progress import training_progress
from pages.shared.sidebar import sidebar
from pages.shared.text import say
from pages.shared.visit import Visit
from pages.shared.widgets import view_tabs

_VIEWS = {
    "rows": ("Rows", rows.show),
    "boundary": ("Boundary", boundary.show),
    "weights": ("Weights", weights.show),
    "margins": ("Margins", margins.show),
    "threshold": ("Threshold", threshold.show),
    "update": ("One update", update.show),
}


def show(visit: Visit) -> None:
    sidebar(visit)
    training = visit.bench.follow(visit.current, visit.data)
    controls = row()
    with controls:
        name = view_tabs(visit, "look", "View", {key: view[0] for key, view in _VIEWS.items()})
        st.space("stretch")
    show_problem(visit)
    run = visit.bench.run
    if run is None or training.running or training.result is None:
        training_progress(visit, training)
        say("The views open when training ends. Stop keeps the epochs trained so far.", "quiet")
        return
    with st.container(key=f"look-{name}", gap="xsmall"):
        if run.status == "diverged":
            words = f"It ends at epoch {run.epochs[-1]:,}, and charts stop at ±{number(LARGEST)}."
            say(words, "warn", "This run diverged.")
        _VIEWS[name][1](Look(visit, run, controls))


if __name__ == "__main__":
    navigate()
