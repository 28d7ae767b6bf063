"""Train and watch: four charts that follow the controls."""

from functools import partial

import streamlit as st

from core import Run
from core.analysis.diagnosis import explain_weak_fold
from core.charts.overview import run_scene
from core.words import METRIC_NAMES
from pages.shared.navigation import navigate
from pages.shared.sidebar import sidebar
from pages.shared.stage import stage
from pages.shared.strip import strip
from pages.shared.text import say
from pages.shared.visit import Visit

_HEADINGS = {"n_train": "Training rows", "n_test": "Test rows", **METRIC_NAMES}


def show(visit: Visit) -> None:
    sidebar(visit)
    bench = visit.bench
    training = bench.follow(visit.current, visit.data)
    evidence = strip(visit, training)
    if bench.run is None or bench.experiment is None:
        st.skeleton(height=520)
        return
    epoch = bench.epoch(visit.view.get("epoch"))
    heading_for = 0 if bench.whole else bench.experiment.settings.last_epoch
    scene = run_scene(bench.replay(epoch), visit.view, bench.ghost, heading_for)
    scene.row_height = "max(215px, (100vh - 246px) / 2)"
    stage(visit, scene, "train", partial(_inspect, visit), evidence, shares_epoch=True)
    if bench.whole:
        _folds(visit, bench.run, epoch)


def _inspect(visit: Visit, rows: str) -> None:
    visit.view |= {"look": "rows", "rows": rows}
    visit.view.pop("row", None)
    visit.going_to = "inspect"


def _folds(visit: Visit, run: Run, epoch: int | None) -> None:
    for note in run.notes:
        say(note, "warn")
    if run.status == "diverged":
        return
    at = (
        ""
        if run.settings.trainer == "sklearn"
        else f", at epoch {run.epochs[run.record_of(epoch)]:,}"
    )
    st.subheader(f"Each fold{at}", anchor=False)
    columns = {
        name: st.column_config.NumberColumn(heading, format="%,d" if name[:2] == "n_" else "%.4f")
        for name, heading in _HEADINGS.items()
    }
    st.dataframe(run.scores(epoch), column_config={"_index": "Fold", **columns}, height="content")
    if len(run.folds) > 1:
        why = st.expander("Why is one fold weaker?", key="weak fold", on_change="rerun")
        if why.open:
            with why:
                _weak_fold(visit, run)


def _weak_fold(visit: Visit, run: Run) -> None:
    weak = visit.kept("weak fold", visit.bench.experiment, partial(explain_weak_fold, run))
    say(weak.sentence)
    st.dataframe(weak.table)


if __name__ == "__main__":
    navigate()
