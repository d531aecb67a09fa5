"""Case files in skilltest's form: one YAML file a case, with `skill`, `input` and `evals`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from skill_evals.documents import limits
from skill_evals.documents.files import read_file, read_named_file
from skill_evals.documents.schema import Violation, violations
from skill_evals.documents.source import DocumentError, decode, decode_anyhow
from skill_evals.documents.yaml.data import YamlData
from skill_evals.suites.agent_case import (
    AgentCase,
    Called,
    Check,
    Comparator,
    Criterion,
    Persona,
    Scale,
)
from skill_evals.suites.formats.base import problem_at
from skill_evals.suites.mocks import conditions, mock_faults, pattern_faults, read_mock
from skill_evals.util.paths import display
from skill_evals.util.text import code, suggest

SUFFIXES = (".skilltest.yaml", ".skilltest.yml")
COMPARATORS: Mapping[str, Comparator] = {
    ">=": "gte",
    ">": "gt",
    "<=": "lte",
    "<": "lt",
    "gte": "gte",
    "gt": "gt",
    "lte": "lte",
    "lt": "lt",
}


def case_files_in(folder: str, top_too: bool = True) -> list[str]:
    """Each `*.skilltest.yaml` below a folder, and with `top_too`, any YAML file right in it."""
    found = []
    for place, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if f[0] != "." and f != "node_modules")
        endings = (".yaml", ".yml") if top_too and place == folder else SUFFIXES
        found += [
            os.path.join(place, name)
            for name in sorted(names)
            if name.endswith(endings) and name != "skilltest.yaml" and name[0] != "."
        ]
    return found


def is_case_file(path: str) -> bool:
    """Whether a file is named as a case, or is YAML with a case's keys."""
    try:
        is_yaml = path.lower().endswith((".yaml", ".yml")) and os.path.isfile(path)
        text = decode_anyhow(read_file(path, limits.DATA_BYTES)).text if is_yaml else ""
    except DocumentError:
        text = ""
    return path.endswith(SUFFIXES) or bool(re.search(r"(?m)^\W?(skill|input)\W?:", text))


def read_case_file(
    path: str, shared_mocks: Sequence[str] = ()
) -> tuple[tuple[str, AgentCase] | None, list[DocumentError]]:
    """The skill's folder with the case, or its problems. Evals may also name `shared_mocks`."""
    try:
        document = YamlData(decode(read_named_file(path, limits.DATA_BYTES)))
    except DocumentError as error:
        return None, [error]
    data, start = without_nulls(document.data), os.path.dirname(path)
    if found := faults(data, start, shared_mocks):
        return None, sorted((problem_at(document, fault) for fault in found), key=lambda p: p.at)
    name = data.get("name") or os.path.splitext(os.path.basename(path))[0]
    return (skill_folder(data, start), scenario_of(data, name, path, document.span().line)), []


def without_nulls(data: Any) -> Any:
    """A key that is left empty counts as absent. What `rewrite` sets stays as it is.

    The schemas take 2.0 for a whole number, so it becomes one.
    """
    if isinstance(data, float) and data.is_integer():
        return int(data)
    if isinstance(data, dict):
        kept = ((key, value) for key, value in data.items() if value is not None)
        return {key: value if key == "rewrite" else without_nulls(value) for key, value in kept}
    return list(map(without_nulls, data)) if isinstance(data, (list, tuple)) else data


def skill_folder(data: Mapping[str, Any], start: str) -> str:
    """Where `skill` leads from the folder `start`."""
    path = os.path.abspath(os.path.join(start, data["skill"].replace("\\", "/")))
    return os.path.dirname(path) if os.path.isfile(path) else path


def faults(data: Any, start: str, shared_mocks: Sequence[str] = ()) -> list[Violation]:
    """All that is wrong with a case, from a file or from code."""
    if found := list(violations(data, "skilltest-case")):
        return found
    found += mock_faults(data.get("mocks", ()))
    if not os.path.isfile(os.path.join(skill_folder(data, start), "SKILL.md")):
        message = f"is {code(data['skill'])}, where there is no SKILL.md"
        fix = f"Give the skill's folder, from {code(display(os.path.abspath(start)), 999)}."
        found.append(Violation(("skill",), message, fix))
    mocks = [read_mock(mock, at).name for at, mock in enumerate(data.get("mocks", ()))]
    for position, entry in enumerate(data["evals"]):
        found += _eval_faults(entry, ("evals", position), [*shared_mocks, *mocks])
    return found


def _eval_faults(
    entry: Mapping[str, Any], path: tuple[str, int], mocks: Sequence[str]
) -> Iterator[Violation]:
    if "mock" in entry and entry["mock"] not in mocks:
        fix = suggest(entry["mock"], mocks, "Give one of `mocks` that `name`.")
        yield Violation((*path, "mock"), f"is {code(entry['mock'])}, which names no mock", fix)
    yield from pattern_faults(entry.get("where"), (*path, "where"))
    if entry["type"] != "numeric":
        return
    if not entry["min"] < entry["max"]:
        yield Violation((*path, "max"), "is not above `min`", "Give the scale a range.")
    elif not entry["min"] <= entry["threshold"] <= entry["max"]:
        yield Violation((*path, "threshold"), "is off the scale", "Keep it from `min` to `max`.")


def scenario_of(data: Mapping[str, Any], name: str, path: str = "", line: int = 1) -> AgentCase:
    """A case that has no faults."""
    user = data.get("user")
    return AgentCase(
        name,
        data["input"],
        tuple(map(_check, data["evals"])),
        "skilltest",
        path,
        line,
        tags=tuple(data.get("tags", ())),
        invoked=True,
        user=user and Persona(user["persona"], user.get("done_when"), user.get("max_turns")),
        mocks=tuple(read_mock(mock, at) for at, mock in enumerate(data.get("mocks", ()))),
        spy=data.get("spy", False),
    )


def _check(entry: Mapping[str, Any]) -> Check:
    kind, name = entry["type"], entry.get("name")
    if kind == "boolean":
        return Criterion(entry["criterion"], entry.get("expected", True), name=name)
    if kind == "numeric":
        comparator = COMPARATORS[entry.get("comparator", ">=")]
        scale = Scale(entry["min"], entry["max"], entry["threshold"], comparator)
        return Criterion(entry["criterion"], scale=scale, name=name)
    where, label = conditions(entry.get("where")), name or f"{kind}: {entry['mock']}"
    return Called(entry["mock"], entry.get("times"), kind == "not_called", where, label)
