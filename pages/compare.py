"""Compare pinned runs, and race the four trainers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from core import InputError
from core.analysis.comparison import comparison_table
from core.analysis.outline import Outline
from core.analysis.race import Race, race_steps
from core.charts.comparison import pinned_losses, pinned_scores, race_panels
from core.charts.panel import Scene
from core.records.experiment import MAX_NAME, Experiment, checked_pin
from core.training.train import train
from core.words import METRIC_NAMES, number, value_name
from pages.shared.bench import QUICK
from pages.shared.layout import row, show_problem, status_line
from pages.shared.navigation import navigate
from pages.shared.progress import job_progress
from pages.shared.shelf import Shelf
from pages.shared.sidebar import sidebar
from pages.shared.stage import stage
from pages.shared.text import say
from pages.shared.visit import Visit
from pages.shared.widgets import bind, button, view_tabs

Outlines = dict[Experiment, Outline]


def show(visit: Visit) -> None:
    sidebar(visit)
    with row():
        tab = view_tabs(visit, "compare", "View", {"pins": "Pinned runs", "race": "A fair race"})
        if tab == "pins":
            st.space("stretch")
            words = "The current run is pinned" if visit.pinned else "Pin the current run"
            button(words, visit.pin, disabled=visit.pinned, type="primary", key="pin")
    if tab == "race":
        _race(visit)
    elif visit.pins:
        _pins(visit)
    else:
        show_problem(visit)
        say(
            "Nothing is pinned yet. Pin this run, change a control, and pin again to see both.",
            "large",
        )


def _pins(visit: Visit) -> None:
    wanted = tuple(dict.fromkeys(pin.experiment.training for pin in visit.pins))
    known = visit.memo.get("pinned", {}) | dict(filter(None, [visit.bench.latest]))
    outlines = visit.memo["pinned"] = {one: known[one] for one in wanted if one in known}
    steps = partial(_train_all, visit.shelf, wanted, dict(outlines))
    job = visit.jobs.ask("pins", (wanted, tuple(visit.shelf.files)), steps, wait=QUICK)
    outlines |= job.result or {}
    show_problem(visit)
    with st.container():
        words = f"{len(outlines)} of {len(wanted)} pinned runs trained"
        job_progress(visit, "pins", job, len(outlines) / len(wanted), words)

    runs = [(name, outlines.get(one.training), one.settings) for name, one in visit.pins]
    named = [(name, replace(run, settings=settings)) for name, run, settings in runs if run]
    panels = [pinned_losses(named, visit.view), pinned_scores(named, visit.view)]
    height = f"max({260 + 14 * len(named)}px, 44vh)"
    stage(visit, Scene(panels, columns="3fr 2fr", row_height=height), "pins")
    table = comparison_table(visit.pins, outlines)
    formats = {
        name: st.column_config.NumberColumn(format="%g") for name in table.select_dtypes("float")
    }
    formats |= {
        name: st.column_config.NumberColumn(format="%.4f") for name in METRIC_NAMES.values()
    }
    st.dataframe(table, hide_index=True, column_config=formats, height="content")
    say("The table has only the settings that differ. Click a heading to sort.", "quiet")
    for place in range(len(visit.pins)):
        _pin_row(visit, place, outlines, job.running)


def _pin_row(visit: Visit, place: int, outlines: Outlines, training: bool) -> None:
    pin = visit.pins[place]

    def rename(name: str) -> None:
        if pin in visit.pins:
            visit.pins[visit.pins.index(pin)] = checked_pin(name, pin.experiment)

    def remove() -> None:
        visit.pins = [other for other in visit.pins if other != pin]

    with row():
        key = bind(f"pin {place}", pin.name, rename)
        label = f"Name of pin {place + 1}"
        st.text_input(label, pin.name, MAX_NAME, key, label_visibility="collapsed", width=320)
        button("Restore", partial(visit.open_on_train_page, pin.experiment), key=f"restore-{place}")
        button("Remove", remove, key=f"remove-{place}")
        outline = outlines.get(pin.experiment.training)
        if not visit.shelf.has(pin.experiment.source):
            say(f"It needs the file “{pin.experiment.source.name}”. Restore asks for it.", "warn")
        elif outline and outline.status == "diverged":
            say("It diverged, so it has no scores.", "warn")
        elif not outline and not training:
            say("It has not been trained. Restore it to see why.", "warn")


def _train_all(
    shelf: Shelf, wanted: tuple[Experiment, ...], done: Outlines
) -> Iterator[Outlines | None]:
    for experiment in wanted:
        if experiment in done or not shelf.has(experiment.source):
            continue
        try:
            for run in train(shelf.dataset(experiment.source), experiment.settings):
                yield (
                    None
                    if run.status == "stopped"
                    else (done := done | {experiment: Outline.of(run)})
                )
        except InputError:  # a hand-edited link can pin what cannot be run: its row says so
            continue


def _race(visit: Visit) -> None:
    settings = visit.settings
    key = visit.current.training.changed(learning_rate=1)  # the race picks its own rates
    job = visit.jobs.ask("race", key, partial(race_steps, visit.data, settings), wait=QUICK)
    race: Race | None = job.result
    done = len(race.entries) if race else 0
    with status_line(visit):
        job_progress(visit, "race", job, done / 4, f"{done} of 4 trainers")
        if job.state == "finished":
            say(
                "All four get your folds, scaling, intercept and epochs, and each the rate that "
                "short trials suggest for it. The optimum is the lowest training loss found for "
                "any linear model. scikit-learn's own penalty keeps it above that.",
                "info",
            )
    stage(visit, Scene(race_panels(race), row_height="max(300px, 100vh - 400px)"), "race")
    if race and race.entries:
        rows = [
            {
                "Trainer": value_name("trainer", entry.settings.trainer),
                "Rate": "–"
                if entry.settings.trainer == "sklearn"
                else number(entry.settings.learning_rate),
                "Epochs": "–" if entry.settings.trainer == "sklearn" else f"{entry.epochs[-1]:,}",
                "Milliseconds": number(1e3 * entry.seconds[-1]),
                "Training loss": number(entry.train_loss[-1]),
                "Test accuracy": f"{entry.accuracy[-1]:.4f}",
            }
            for entry in race.entries
        ]
        st.dataframe(pd.DataFrame(rows), hide_index=True)


if __name__ == "__main__":
    navigate()
