"""The list of pages. It imports nothing heavy, so that the frame is drawn at once.

If the first request after start-up is a deep link, Streamlit runs that page's file in place of
dashboard.py. So each page's file calls navigate too.
"""

from functools import partial
from importlib import import_module
from pathlib import Path

import streamlit as st

PAGES = ("train", "data", "tune", "compare", "inspect", "lessons", "export")
_HERE = Path(__file__).parent


def navigate() -> None:
    st.set_page_config("Descent Lab", str(_HERE / "icon.svg"), "wide", initial_sidebar_state=280)
    st.html(_HERE / "style.css")
    st.logo(str(_HERE / "logo.svg"), icon_image=str(_HERE / "icon.svg"))
    pages: dict[str, st.Page] = {}
    for name in PAGES:
        show = partial(_show, name, pages)
        pages[name] = st.Page(show, title=name.title(), url_path=name, default=name == "train")
    st.navigation(list(pages.values()), position="top").run()


def _show(name: str, pages: dict[str, st.Page]) -> None:
    waiting = st.empty()
    if "visit" not in st.session_state:
        waiting.caption("Starting Descent Lab…")
    frame, page = import_module("pages.shared.frame"), import_module(f"pages.{name}")
    waiting.empty()
    frame.show_page(name, page.show, pages)
