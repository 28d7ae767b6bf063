"""An experiment, its view and its pins as the query of a web address, and back."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from ..errors import InputError
from ..training.settings import FIELD_NAMES, Settings
from .experiment import MAX_PINS, Choices, Experiment, Pin, Source, checked_pin

_SETTING = "|".join(FIELD_NAMES)
_FLOAT = r"[+-]?(inf|\d{1,20}(\.\d{1,24})?(e[+-]\d{1,3})?)"
# The controls that change what is shown and never what is trained, and what each may hold.
VIEW_PATTERNS = {
    "epoch": r"\d{1,6}",
    "fold": r"all|\d{1,2}",
    "curves": "mean|folds",
    "axes": "linear|log|loglog",
    "metric": "f1|precision|recall|accuracy",
    "margins": "rows|largest",
    "cells": "counts|shares",
    "tune": "map|luck",
    "across": _SETTING,
    "down": _SETTING,
    "colour": "f1|accuracy|log_loss",
    "seeds": r"\d{1,3}",
    "compare": "pins|race",
    "loss": "test|train",
    "look": "rows|boundary|weights|margins|threshold|update",
    "rows": rf"wrong|all|cell:\d\d?:\d\d?|fold:\d\d?|margin:{_FLOAT}:{_FLOAT}:(all|\d\d?)",
    "row": r"\d{1,9}",
    "class": r"\d{1,2}",
    "plane": "components|features",
    "x": r"\d{1,4}",
    "y": r"\d{1,4}",
    "threshold": r"\d{1,2}|100",
    "step": r"\d{1,7}",
    "weight": r"\d{1,4}",
    "lesson": r"[\w-]{1,40}",
    "changed": "yes|no",
    "present": "yes|no",
}

Pairs = list[tuple[str, str]]


@dataclass
class Link:
    experiment: Experiment = field(default_factory=lambda: Experiment.reference("A"))
    view: dict[str, str] = field(default_factory=dict)
    pins: list[Pin] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # the parts that were left out, and why


def write_link(experiment: Experiment, view: dict[str, str], pins: list[Pin]) -> str:
    """Return the query. Settings at their defaults are left out.

    >>> write_link(Experiment.reference("A"), {"epoch": "7"}, [])
    'data=breast_cancer&scale_on=all&split=kfold&epoch=7'
    """
    pinned = [("pin", urlencode([("name", pin.name), *_pairs(pin.experiment)])) for pin in pins]
    return urlencode([*_pairs(experiment), *view.items(), *pinned])


def read_link(pairs: Pairs) -> Link:
    """Keep what is valid, and name what is not."""
    link = Link()
    rest = []
    for name, text in pairs:
        if name == "pin":
            _read_pin(text, link)
        elif name not in VIEW_PATTERNS:
            rest.append((name, text))
        elif re.fullmatch(VIEW_PATTERNS[name], text, re.ASCII):
            link.view[name] = text
        else:
            link.faults.append(f"{name} cannot be {_brief(text)!r}.")
    link.experiment = _read_experiment(dict(rest), link.faults)
    return link


def _pairs(experiment: Experiment) -> Pairs:
    source, settings = experiment
    pairs = [("data", source.name)]
    if source.digest:
        pairs.append(("file", source.digest))
    if choices := source.choices.to_json():
        pairs.append(("read", json.dumps(choices, separators=(",", ":"), ensure_ascii=False)))
    for name, value in settings.differences(Settings()).items():
        pairs.append((name, value if isinstance(value, str) else json.dumps(value)))
    return pairs


def _read_experiment(parts: dict[str, str], faults: list[str]) -> Experiment:
    source, settings = Experiment.reference("A")
    if "data" in parts:
        settings = Settings()
        try:
            source = Source(parts.pop("data"), parts.pop("file", ""))
            if source.digest and "read" in parts:
                source = replace(source, choices=Choices.from_json(_value(parts.pop("read"))))
        except InputError as error:
            faults.append(_brief(str(error), 160))
    for name, text in parts.items():
        if name not in FIELD_NAMES:
            faults.append(f"There is no setting {_brief(name)!r}.")
            continue
        try:
            value: Any = text if name == "positive" else _value(text)
            settings = replace(settings, **{name: value})
        except InputError as error:
            faults.append(_brief(str(error), 160))
    return Experiment(source, settings)


def _read_pin(text: str, link: Link) -> None:
    parts = dict(parse_qsl(text, keep_blank_values=True))
    name = parts.pop("name", "")
    faults = [] if "data" in parts else ["It names no dataset."]
    if len(link.pins) == MAX_PINS:
        faults.append(f"The limit is {MAX_PINS} pins.")
    try:
        pin = checked_pin(name, _read_experiment(parts, faults))
    except InputError as error:
        faults.append(str(error))
    if faults:  # a pin with a part missing would be another run under the same name
        link.faults.append(f"The pin “{_brief(name)}” was left out: {faults[0]}")
    else:
        link.pins.append(pin)


def _value(text: str) -> Any:
    """Return the number, truth value or choices that text spells, or else text itself."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError):
        return float(text)  # such as .5
    return text


def _brief(text: str, length: int = 40) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
