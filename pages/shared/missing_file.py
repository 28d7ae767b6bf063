"""A link, a pin or a workspace names a table but never holds it. So ask for the file."""

from dataclasses import replace

import streamlit as st

from core.records.experiment import Experiment, Pin

from .address import adopt_what_fits
from .text import say
from .visit import Visit
from .widgets import button, file_drop


def ask_for_file(visit: Visit) -> None:
    st.subheader("This run needs its table", anchor=False)
    say(
        f"It was made on “{visit.current.source.name}”. Links and workspaces hold the settings "
        "and a fingerprint of the file, never the data. Drop that file here to see the run.",
        "large",
    )
    if visit.problem:
        say(visit.problem, "bad")
    file_drop("The table", lambda name, content: _receive(visit, name, content))
    button("Go on without it", lambda: _give_up(visit))


def _receive(visit: Visit, name: str, content: bytes) -> None:
    wanted, settings = visit.current
    given = visit.shelf.add(name, content)
    source = replace(given, choices=wanted.choices)
    visit.shelf.dataset(source)  # if it cannot be read as the run asks, go on asking
    view = dict(visit.view)
    faults = adopt_what_fits(visit, Experiment(source, settings))
    visit.view = view
    if given.digest != wanted.digest:
        faults.insert(
            0,
            f"“{name}” differs from the “{wanted.name}” that this run was made on, so the numbers "
            "may differ too.",
        )
        for place, (title, (old, pinned)) in enumerate(visit.pins):
            if old.digest == wanted.digest:
                moved = Experiment(replace(given, choices=old.choices), pinned)
                visit.pins[place] = Pin(title, moved)
    visit.problem = " ".join(faults)


def _give_up(visit: Visit) -> None:
    usable = [one for one in visit.history if visit.shelf.has(one.source)]
    visit.adopt(usable[-1] if usable else Experiment.reference("A"))
