"""The controls: six in view, and every other setting under More."""

from functools import partial
from typing import Any

import streamlit as st

from core.records.experiment import Experiment
from core.training.presets import REFERENCE_RUNS
from core.training.settings import MAX_FOLDS, MAX_RATE
from core.words import SETTING_NAMES, VALUE_NAMES, number

from .setting_help import HELP, idle_reason, rate_convention, row_order
from .text import say
from .visit import Visit
from .widgets import bind, button, dropdown, number_box, switch

RATE_STOPS = [float(f"{m}e{power}") for power in range(-12, 4) for m in (1, 2, 5)] + [MAX_RATE]
_FOLDS = {1: "Hold-out"} | {count: f"{count} folds" for count in range(2, MAX_FOLDS + 1)}


def sidebar(visit: Visit) -> None:
    settings = visit.settings
    with st.sidebar:
        _start_from(visit)
        dropdown("Dataset", visit.shelf.titles(), visit.current.source.key, visit.choose_dataset)
        trainers = VALUE_NAMES["trainer"]
        dropdown("Trainer", trainers, settings.trainer, visit.choose_trainer, help=HELP["trainer"])
        _field(visit, "scaling", VALUE_NAMES["scaling"], help=HELP["scaling"])
        _rate(visit)
        left, right = st.columns([2, 3])
        with left:
            _field(visit, "epochs", step=10)
        with right:
            dropdown("Folds", _FOLDS, settings.n_folds, partial(_choose_folds, visit))
        with st.container():
            if visit.notice:
                say(visit.notice, "info")
            if (rate := visit.previous_rate) is not None:
                keep = partial(visit.change, learning_rate=rate)
                button(f"Keep the previous rate, {number(rate, 6)}", keep, size="small")
        more = st.expander("More", key="more", on_change="rerun")
        if more.open:
            with more:
                _more(visit)


def _start_from(visit: Visit) -> None:
    titles = {letter: f"{letter}. {preset.title}" for letter, preset in REFERENCE_RUNS.items()}
    matching = [letter for letter in titles if Experiment.reference(letter) == visit.current]
    dropdown(
        "Start from",
        titles,
        matching[0] if matching else "",
        lambda letter: visit.adopt(Experiment.reference(letter)),
        placeholder="Your own settings",
    )


def _rate(visit: Visit) -> None:
    rate, idle = visit.settings.learning_rate, idle_reason(visit, "learning_rate")
    if rate not in RATE_STOPS:  # it stays a stop, so that the slider keeps its focus when moved
        visit.memo["exact rate"] = rate
    stops = sorted({*RATE_STOPS, visit.memo.get("exact rate", rate)})
    change = partial(_change, visit, "learning_rate")
    left, right = st.columns([5, 3], vertical_alignment="center")
    left.select_slider(
        "Learning rate",
        stops,
        rate,
        format_func=lambda stop: number(stop, 15).replace(",", ""),
        key=bind("rate slider", rate, change, stops),
        disabled=bool(idle),
    )
    with right:
        number_box("Exact rate", rate, change, format="%g", disabled=bool(idle))
    say(idle or rate_convention(visit.settings), "quiet")


def _choose_folds(visit: Visit, count: int) -> None:
    if count == 1:
        visit.change(split="holdout")
    else:
        visit.change(split=visit.fold_split, folds=count)


def _more(visit: Visit) -> None:
    own, names = {None: "Trainer's own"}, visit.data.class_names
    splits = {split: VALUE_NAMES["split"][split] for split in ("stratified", "shuffled", "kfold")}
    classes = {None: "Second class"} | {name: f"“{name}”" for name in names[:2]}
    options: dict[str, dict[str, Any]] = {
        "split": {"choices": splits, "placeholder": "Hold-out"},
        "test_size": {"step": 0.05, "format": "%g"},
        "seed": {"step": 1},
        "scale_on": {"choices": VALUE_NAMES["scale_on"]},
        "intercept": {"choices": own | {True: "On", False: "Off"}},
        "shuffle_rows": {},
        "batch_size": {"step": 1, "placeholder": "Trainer's own"},
        "reduction": {"choices": own | VALUE_NAMES["reduction"]},
        "l2": {"step": 0.001, "format": "%g"},
        "momentum": {"step": 0.1, "format": "%g"},
        "schedule": {"choices": VALUE_NAMES["schedule"]},
        "balance": {},
        "positive": {"choices": classes},
    }
    for field, chosen in options.items():
        _field(visit, field, **chosen)
        words = row_order(visit.settings) if field == "shuffle_rows" else HELP[field]
        say(idle_reason(visit, field) or words, "quiet")


def _field(visit: Visit, field: str, choices: dict[Any, str] | None = None, **options: Any) -> None:
    label, value = SETTING_NAMES[field], getattr(visit.settings, field)
    change = partial(_change, visit, field)
    options["disabled"] = bool(idle_reason(visit, field))
    if choices:
        dropdown(label, choices, value, change, **options)
    elif isinstance(value, bool):
        switch(label, value, change, **options)
    else:
        number_box(label, value, change, **options)


def _change(visit: Visit, field: str, value: Any) -> None:
    if field == "batch_size" and value == 0:  # a filled box cannot be emptied
        value = None
    if isinstance(value, float):  # the + and − buttons leave 0.30000000000000004
        value = float(f"{value:.15g}")
    visit.change(**{field: value})
