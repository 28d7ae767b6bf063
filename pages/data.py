"""Bring your own table, and see any dataset before it is trained on."""

from functools import partial

import streamlit as st

from core import Dataset, InputError
from core.charts.panel import Scene
from core.charts.profile import profile_panels
from core.data.reading import likeliest_target
from core.records.experiment import Experiment, Source
from core.words import counted
from pages.shared.layout import row, show_problem
from pages.shared.navigation import navigate
from pages.shared.reading_choices import PREVIEW_ROWS, reading_choices
from pages.shared.sidebar import sidebar
from pages.shared.stage import stage
from pages.shared.text import say
from pages.shared.visit import Visit
from pages.shared.widgets import button, file_drop

_FORMATS = "Drop a table: CSV or other text, xlsx, Parquet, ARFF, LIBSVM or npz"


def show(visit: Visit) -> None:
    sidebar(visit)
    with row("bottom"):
        file_drop(_FORMATS, partial(_add, visit))
        with st.popover("Paste a table"), st.form("paste", clear_on_submit=True, border=False):
            text = st.text_area("Copy the cells in a spreadsheet, and paste them here", width=480)
            if st.form_submit_button("Read it"):
                visit.attempt(_add, visit, "Pasted table", text.encode())
                st.rerun()
    show_problem(visit)

    source = visit.shelf.source(visit.memo.get("previewed", visit.current.source.key))
    data, fault = None, ""
    try:
        data = visit.shelf.dataset(source)
    except InputError as error:
        fault = str(error)
    _heading(visit, source, data)
    with st.container():
        if fault:
            say(fault, "bad")
    with st.container():
        if source.digest:
            reading_choices(visit, source)
        elif data and data.table is not None:
            labels = [data.class_names[code] for code in data.y[:PREVIEW_ROWS]]
            first = data.table.head(PREVIEW_ROWS).assign(label=labels)
            st.dataframe(first[["label", *data.feature_names]], height=167)
    with st.container(gap="xsmall"):
        for note in _guess(visit, source) + (data.notes if data else []):
            say(note, "info")
    if data:
        scaling = visit.settings.scaling
        panels = visit.kept("profile", (source, scaling), partial(profile_panels, data, scaling))
        tall = f"250px {140 + 15 * max(6, len(panels[-1].data[0]['y']))}px"
        stage(visit, Scene(panels, row_height=tall), "profile")


def _heading(visit: Visit, source: Source, data: Dataset | None) -> None:
    size = ""
    if data:
        n_rows, n_features = data.X.shape
        size = (
            f"{counted(n_rows, 'row')}, {counted(n_features, 'feature')}, {data.n_classes} classes"
        )
    with row():
        say(size, "large", visit.shelf.titles()[source.key])
        if source.digest and visit.shelf.files[source.digest].uploaded:
            button("Remove", partial(_remove, visit, source))
        button("Train on it", partial(_train, visit, source), type="primary", disabled=not data)


def _guess(visit: Visit, source: Source) -> list[str]:
    target, kinds = source.choices.target, dict(source.choices.kinds)
    guessed = source.digest and target == likeliest_target(visit.shelf.table(source), kinds)
    return [f"“{target}” is the likeliest label column, so it is the label."] if guessed else []


def _add(visit: Visit, name: str, content: bytes) -> None:
    visit.memo["previewed"] = visit.shelf.add(name, content).key


def _train(visit: Visit, source: Source) -> None:
    if source != visit.current.source:
        visit.choose_dataset(source.key)
    visit.going_to = "train"


def _remove(visit: Visit, source: Source) -> None:
    if visit.current.source.key == source.key:
        visit.adopt(Experiment.reference("A"))
    visit.shelf.files.pop(source.digest, None)
    visit.memo.pop("previewed", None)


if __name__ == "__main__":
    navigate()
