"""What happens around every page: take up the user's changes, draw, then watch the jobs."""

from collections.abc import Callable, Mapping

import streamlit as st

from core import InputError

from .address import read_address, write_address
from .departures import watch_for_departure
from .missing_file import ask_for_file
from .text import say
from .visit import Visit
from .widgets import apply_changes

POLL_SECONDS = 0.2


def show_page(name: str, show: Callable[[Visit], None], pages: Mapping[str, st.Page]) -> None:
    visit = _visit()
    with st.container(key="working"), st.spinner("Working…"):  # seen only after half a second
        apply_changes(visit)
    going_to, visit.going_to = visit.going_to, ""
    if going_to not in ("", name):
        st.switch_page(pages[going_to])
    visit.jobs.begin_page()
    with st.container(key="unseen"):
        write_address(visit)
    try:
        (show if visit.shelf.has(visit.current.source) else ask_for_file)(visit)
    except InputError as error:  # such as a local file that has since been moved
        say(str(error), "bad")
    visit.jobs.stop_unwatched(spare=("train", visit.current.training))
    _rerun_on_news(visit.jobs.busy)


def _visit() -> Visit:
    if "visit" not in st.session_state:
        visit = Visit()
        read_address(visit)
        st.session_state["visit"] = visit
        watch_for_departure(visit)
    return st.session_state["visit"]


def _rerun_on_news(busy: bool) -> None:
    """Call this outside any container.

    If a change arrives during a poll, Streamlit 1.69 draws the whole next page inside the poll's
    container, and the browser goes blank.
    """
    polls = 0

    @st.fragment(run_every=POLL_SECONDS if busy else None)
    def poll() -> None:
        nonlocal polls
        polls += 1  # the first call is part of the page run itself
        visit = st.session_state.get("visit")
        if polls > 1 and (visit is None or visit.jobs.has_news):
            st.rerun()

    poll()
