"""Saved work: the settings, the pins, and the choices for reading each table. No data."""

import json
from typing import Any, NamedTuple

from ..errors import InputError
from ..training.settings import Settings, check_field_names
from .experiment import MAX_PINS, Choices, Experiment, Pin, Source, checked_pin

FORMAT = "descentlab-workspace"
VERSION = 1
MAX_BYTES = 5_000_000


class Workspace(NamedTuple):
    current: Experiment
    pins: list[Pin]
    tables: list[Source]
    tuned: list[Experiment]  # the last settings of each dataset and trainer, oldest first


def write_workspace(workspace: Workspace) -> str:
    stored = {
        "format": FORMAT,
        "version": VERSION,
        "current": _experiment_json(workspace.current),
        "pins": [{"name": pin.name, **_experiment_json(pin.experiment)} for pin in workspace.pins],
        "tables": [_source_json(source) for source in workspace.tables],
        "tuned": [_experiment_json(experiment) for experiment in workspace.tuned],
    }
    return json.dumps(stored, indent=2)


def read_workspace(content: bytes) -> Workspace:
    """Return the whole workspace, or raise InputError: never a part of one."""
    way_out = "Choose a file that was saved from the Export page."
    if len(content) > MAX_BYTES:
        raise InputError(f"The file is too large to be a workspace. {way_out}")
    try:
        stored = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The file is cut off, or is not JSON ({error}). {way_out}") from error
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise InputError(f"The file is not a Descent Lab workspace. {way_out}")
    try:
        version = _part(stored, "version", int)
        if version > VERSION:
            way_out = "Upgrade Descent Lab to open it."
            raise InputError(f"Its format version is {version}, newer than this one's, {VERSION}.")
        if version < 1:
            raise InputError(f"There is no format version {version}.")
        return _workspace(stored)
    except InputError as error:
        raise InputError(f"The workspace cannot be opened. {error} {way_out}") from error


def _workspace(stored: dict[str, Any]) -> Workspace:
    pins = _part(stored, "pins", list)
    if len(pins) > MAX_PINS:
        raise InputError(f"It has {len(pins)} pins and the limit is {MAX_PINS}.")
    return Workspace(
        _experiment(_part(stored, "current", dict)),
        [checked_pin(_part(pin, "name", str), _experiment(pin)) for pin in pins],
        [_source(table) for table in _part(stored, "tables", list)],
        [_experiment(experiment) for experiment in _part(stored, "tuned", list)],
    )


def _experiment_json(experiment: Experiment) -> dict[str, Any]:
    return {"data": _source_json(experiment.source), "settings": vars(experiment.settings)}


def _source_json(source: Source) -> dict[str, Any]:
    return {"name": source.name, "file": source.digest, "read": source.choices.to_json()}


def _experiment(stored: object) -> Experiment:
    settings = _part(stored, "settings", dict)
    check_field_names(settings)
    return Experiment(_source(_part(stored, "data", dict)), Settings(**settings))


def _source(stored: object) -> Source:
    choices = Choices.from_json(_part(stored, "read", dict))
    return Source(_part(stored, "name", str), _part(stored, "file", str), choices)


def _part(stored: object, name: str, kind: type) -> Any:
    if not isinstance(stored, dict) or type(stored.get(name)) is not kind:
        raise InputError(f"Its part “{name}” is missing or damaged.")
    return stored[name]
