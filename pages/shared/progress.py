"""A progress bar with Stop, for any background job."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from .jobs import Progress
from .layout import row
from .text import say
from .visit import Visit
from .widgets import button


def progress_bar(share: float, words: str, stop: Callable[[], object]) -> None:
    with row():
        st.progress(min(share, 1.0), words)
        button("Stop", stop)


def job_progress(visit: Visit, slot: str, progress: Progress, share: float, words: str) -> None:
    """Show a running job's bar, a stopped one's way to start again, or why it failed."""
    if progress.running:
        progress_bar(share, words, partial(visit.jobs.keep, slot))
    elif progress.error:
        say(str(progress.error), "bad")
    elif progress.state == "stopped":
        with row():
            say(words, "info", "Stopped.")
            button("Start again", partial(visit.jobs.forget, slot))


def training_progress(visit: Visit, training: Progress) -> None:
    done, planned = training.result.epochs[-1] if training.result else 0, visit.settings.last_epoch
    if not training.running:
        job_progress(visit, "train", training, 0, "No epoch of these settings had been trained.")
    elif done:
        progress_bar(done / planned, f"Epoch {done:,} of {planned:,}", visit.stop_training)
    elif visit.bench.run:
        progress_bar(0, "Training. Anything drawn is still the previous run.", visit.stop_training)
    else:
        words = "Training. After an install, the trainers take some seconds to compile."
        progress_bar(0, words, visit.stop_training)
