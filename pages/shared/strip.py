"""The strip above the Train page's charts: what is wrong with this run, and what a change did."""

from functools import partial

import streamlit as st

from core import Finding, Run
from core.analysis.diagnosis import diagnose_steps, sample_note
from core.analysis.verdict import verdict
from core.charts.folds import metric_control
from core.words import counted

from .jobs import Progress
from .layout import row
from .progress import training_progress
from .text import say
from .visit import Visit
from .widgets import button

HEIGHT = 102
# The diagnosis waits this long, so that the charts are drawn first and a quick hand skips it.
DIAGNOSIS_DELAY = 0.25


def strip(visit: Visit, training: Progress) -> dict[str, str]:
    """Draw it, and return what to look at in which chart."""
    findings = _findings(visit, training)
    with st.container(height=HEIGHT, border=False, key="strip"):
        with row(key="finding"):
            if problem := visit.problem or str(training.error or ""):
                say(problem, "bad")
            elif training.running or training.result is None:
                training_progress(visit, training)
            elif findings is None or visit.bench.run is None:
                say("Looking for anything wrong with this run…", "quiet")
            else:
                _diagnosis(visit, visit.bench.run, findings)
        with row(key="verdict"):
            say(_verdict(visit), "plain")
            button("Undo", visit.undo, disabled=not visit.history, size="small")
            words = "Pinned" if visit.pinned else "Pin"
            button(words, visit.pin, disabled=visit.pinned, size="small", key="pin")
    first = findings[0] if findings and findings[0].severity == "problem" else None
    return {first.chart: first.evidence} if first else {}


def _findings(visit: Visit, training: Progress) -> list[Finding] | None:
    run = visit.bench.run
    if run is None or training.running or training.result is None:
        return None
    steps = partial(diagnose_steps, run)
    diagnosis = visit.jobs.ask("diagnose", visit.current, steps, delay=DIAGNOSIS_DELAY)
    if diagnosis.error:
        visit.problem = f"This run could not be diagnosed. {diagnosis.error}"
    return None if diagnosis.running else diagnosis.result


def _diagnosis(visit: Visit, run: Run, findings: list[Finding]) -> None:
    if findings and findings[0].severity == "problem":
        first, *others = findings
        say(first.message, "warn")
        with st.container(key="fix", width="content"):
            _fix_button(visit, first, type="primary")
        label = f"{len(others) + len(run.notes)} more"
    else:
        others, label = findings, counted(len(findings) + len(run.notes), "note")
        tried = f"Nothing that was tried does clearly better. {sample_note(run)}"
        say(run.notes[0] if run.notes else tried, "good", "Healthy.")
    if others or run.notes:
        with st.popover(label, size="small"):
            for note in run.notes:
                say(note, "info")
            for finding in others:
                say(finding.message, "warn" if finding.severity == "problem" else "info")
                say(f"In the {_CHARTS[finding.chart]}: {finding.evidence}.", "quiet")
                _fix_button(visit, finding)


_CHARTS = {
    "loss": "loss chart",
    "folds": "chart of the folds",
    "margins": "margins chart",
    "confusion": "confusion matrix",
}


def _fix_button(visit: Visit, finding: Finding, **options: str) -> None:
    if finding.fix:
        fixed = visit.current._replace(settings=finding.fix)
        key = f"fix-{finding.code}"
        button(finding.fix_label, partial(visit.adopt, fixed), key=key, wrap=True, **options)


def _verdict(visit: Visit) -> str:
    bench = visit.bench
    if not bench.latest or bench.experiment != visit.current:
        return ""
    if differs := _differs_from_cell(visit):
        return differs
    if bench.ghost:
        metric = metric_control(visit.view).value
        return verdict(bench.ghost, bench.latest.outline, metric, visit.settings.positive)
    if bench.previous:
        return "The data changed, so the previous run is no yardstick for this one."
    return "Change a control, and this line says whether it helped."


def _differs_from_cell(visit: Visit) -> str:
    """Explain a run, opened from the Tune page's map, that is not quite what its cell showed."""
    experiment, on_map = visit.memo.get("opened cell", (None, 0.0))
    if experiment != visit.current or not visit.bench.latest:
        return ""
    here = visit.bench.latest.outline.test_loss[-1]
    if not abs(here - on_map) > 1e-6 * max(1, abs(on_map)):
        return ""
    return (
        f"The map had test loss {on_map:.6g} and this run has {here:.6g}. At this rate training "
        "is chaotic: the map adds in another order, and a rounding in the last digit grows."
    )
