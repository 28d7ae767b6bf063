"""Containers that several pages use."""

from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from .text import say
from .visit import Visit


def row(align: Literal["center", "bottom"] = "center", key: str | None = None) -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment=align, wrap=False, key=key)


def status_line(visit: Visit) -> DeltaGenerator:
    """Return a row of steady height, so that the charts below it do not jump."""
    show_problem(visit)
    return row(key="status")


def show_problem(visit: Visit) -> None:
    """Say why the last action failed. It takes a place either way, so that nothing below moves."""
    with st.container(key="problem"):
        if visit.problem:
            say(visit.problem, "bad")
