"""Saving a run, and naming what has got worse since. Other tools' baselines are read too."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from skill_evals.documents.source import DocumentError, Source
from skill_evals.documents.yaml import edit
from skill_evals.model.score import CaseRef
from skill_evals.truth.results import CaseResult, Evaluation, cases_by_ref
from skill_evals.truth.scoring import registry
from skill_evals.truth.store.layout import TruthLayout
from skill_evals.truth.store.truth_file import FORMAT_VERSION, TruthFile, now
from skill_evals.util.edits import FileEdits, edit_files
from skill_evals.util.errors import UsageError
from skill_evals.util.paths import display
from skill_evals.util.text import code, listed

_TOLERANCE = 0.005  # other tools round their scores
_SAVE_ONE = "Save one with the subcommand `baseline`."
# The list of the stored file that holds each suite.
_LISTS = {"cases": "test_results", "routing": "routing_results"}


class Change(NamedTuple):
    """One metric of one case, before and now."""

    id: str
    metric: str
    before: float
    after: float


class SavedBaseline(NamedTuple):
    """A run, and where it was saved, if it was."""

    evaluation: Evaluation
    path: str | None


@dataclass(frozen=True)
class BaselineComparison:
    """A run beside its baseline. Only what both of them measured is compared.

    `added` cases are new. `unchecked` cases have a verdict in only one of the two runs.
    `broken` names the gates and rates that held then and do not now.
    """

    evaluation: Evaluation
    path: str
    regressions: tuple[Change, ...]
    improvements: tuple[Change, ...]
    added: tuple[str, ...]
    unchecked: tuple[str, ...]
    broken: tuple[str, ...]
    compared: int
    pass_rate_before: float | None
    warnings: tuple[str, ...]
    regressed_cases: frozenset[CaseRef]
    added_cases: frozenset[CaseRef]

    @property
    def regressed(self) -> list[str]:
        """The ids of the cases that got worse."""
        return list(dict.fromkeys(change.id for change in self.regressions))

    @property
    def passed(self) -> bool:
        """Whether something was compared, every check could run, and nothing got worse."""
        is_worse = self.regressions or self.broken
        return bool(self.compared) and not (is_worse or self.evaluation.errors)


def pass_rate(evaluation: Evaluation) -> float:
    """The share that passed, of the cases that have a verdict."""
    passed = evaluation.count("pass")
    return round(passed / max(passed + evaluation.count("fail"), 1), 4)


def open_baseline(layout: TruthLayout, to_compare: bool) -> TruthFile:
    """Read the baseline before any work is done. With `to_compare`, it must have results."""
    path = layout.existing().file("baseline")
    if to_compare and not os.path.lexists(path):
        raise UsageError(f"there is no baseline at {display(path)}", _SAVE_ONE)
    file = TruthFile(path, "baseline")
    # A new baseline replaces the results, so only a file that is no baseline of ours stops it.
    fatal = [fault for fault in file.faults if fault.path[:1] in ((), ("format_version",))]
    file.raise_for(file.faults if to_compare else fatal)
    if to_compare and not _stored_results(file, "test_results") and _stored_rate(file) is None:
        message = f"{display(path)} has neither results for its cases nor a `pass_rate`"
        raise UsageError(message, _SAVE_ONE)
    return file


def save_baseline(layout: TruthLayout, evaluation: Evaluation) -> str:
    """Write the run over the earlier one. Comments, and keys that are not ours, stay."""

    def save(edits: FileEdits) -> str:
        file = open_baseline(layout, to_compare=False)

        def apply(source: Source) -> Source:
            source = edit.update(source, (), lambda old: old | _run_values(evaluation, old))
            source = _with_results(source, file, "test_results", evaluation.cases, evaluation.mode)
            return _with_results(source, file, "routing_results", evaluation.routing, "local")

        file.rewrite(edits, apply)
        return file.path

    return edit_files(save)


def _run_values(evaluation: Evaluation, old: Mapping[str, Any]) -> dict[str, object]:
    """The keys that are about the whole run."""
    created = now()
    metrics = {
        "pass_rate": pass_rate(evaluation),
        "total_tests": len(evaluation.cases),
        "passed_tests": evaluation.count("pass"),
        "failed_tests": evaluation.count("fail"),
        **evaluation.metrics,
    }
    earlier = old["metrics"] if isinstance(old.get("metrics"), dict) else {}
    stale = dict.fromkeys(name for name in earlier if name in registry.METRICS)
    return {
        "format_version": FORMAT_VERSION,
        "run_id": created.translate(str.maketrans("T", "_", "-:Z")),
        "created_at": created,
        "skill_name": evaluation.skill,
        "mode": evaluation.mode,
        "answers": evaluation.agent or "replay",
        "metrics": earlier | stale | metrics,
        "gates": {g.name: g.status == "pass" for g in evaluation.gates if g.status != "skip"},
    }


def _with_results(
    source: Source, file: TruthFile, key: str, cases: Sequence[CaseResult], mode: str
) -> Source:
    """The text with these results in the list at `key`. A case that is there keeps its entry."""
    results = {case.id: _entry(case, mode) for case in cases}
    stored = (file.data or {}).get(key)
    stored = stored if isinstance(stored, list) else []
    ids = [
        file.as_typed(entry.get("id"), key, index, "id") if isinstance(entry, dict) else None
        for index, entry in enumerate(stored)
    ]
    kept = {index: name for index, name in enumerate(ids) if name in results}
    known = set(ids)
    added = [{"id": name, **result} for name, result in results.items() if name not in known]

    def updated(entries: Any) -> list[object]:
        pairs = zip(entries if kept else (), kept.values(), strict=True)
        return [*(entry | results[name] for entry, name in pairs), *added]

    try:
        gone = [index for index in range(len(stored)) if index not in kept]
        return edit.update(edit.remove_all(source, [key], gone), [key], updated)
    except DocumentError:  # other tools' entries share values through aliases
        return edit.put(source, [key], updated([stored[index] for index in kept]))


def compare(evaluation: Evaluation, file: TruthFile) -> BaselineComparison:
    """What changed since the baseline."""
    earlier = {suite: _stored_results(file, key) for suite, key in _LISTS.items()}
    cases = dict(cases_by_ref(evaluation))
    known = {suite: _stored_entries(file, key) for suite, key in _LISTS.items()}
    added = [ref for ref in cases if known[ref.suite] and ref.id not in known[ref.suite]]
    changes: list[tuple[CaseRef, Change]] = []
    unchecked: list[str] = []
    unmeasured: list[str] = []
    for ref in (CaseRef(suite, name) for suite in earlier for name in earlier[suite]):
        entry = earlier[ref.suite][ref.id]
        own = list(_changes(entry, cases[ref])) if ref in cases else []
        changes += [(ref, change) for change in own]
        if own:
            measured = {change.metric for change in own}
            unmeasured += [metric for metric in entry.get("scores") or () if metric not in measured]
        else:
            unchecked.append(ref.id)
    for ref, case in cases.items():
        had_no_result = ref.id in known[ref.suite] and ref.id not in earlier[ref.suite]
        if had_no_result and case.passed is not None:
            unchecked.append(ref.id)
    compared = len({ref for ref, _ in changes if ref.suite == "cases"})
    held = file.data.get("gates") or {}
    rate = _stored_rate(file)
    broken = [g.name for g in evaluation.gates if g.status == "fail" and held.get(g.name) is True]
    if not earlier["cases"] and rate is not None and evaluation.checked:
        compared = evaluation.count("pass") + evaluation.count("fail")
        if pass_rate(evaluation) < rate - _TOLERANCE:
            broken.append("pass_rate")
    worse = [(ref, change) for ref, change in changes if change.after < change.before - _TOLERANCE]
    unmeasured = [metric for metric in dict.fromkeys(unmeasured) if metric in registry.METRICS]
    return BaselineComparison(
        evaluation=evaluation,
        path=file.path,
        regressions=tuple(change for _, change in worse),
        improvements=tuple(c for _, c in changes if c.after > c.before + _TOLERANCE),
        added=tuple(ref.id for ref in added),
        unchecked=tuple(unchecked),
        broken=tuple(broken),
        compared=compared,
        pass_rate_before=rate,
        warnings=tuple(_warnings(evaluation, file.data, unmeasured)),
        regressed_cases=frozenset(ref for ref, _ in worse),
        added_cases=frozenset(added),
    )


def _entry(case: CaseResult, mode: str) -> dict[str, object]:
    scores = {name: round(s.value, 4) for name, s in case.scores.items() if s.value is not None}
    facts = {"passed": case.passed, "execution_mode": mode, "code_blocks": len(case.executions)}
    return {**facts, "scores": scores}


def _stored_rate(file: TruthFile) -> float | None:
    rate: float | None = ((file.data or {}).get("metrics") or {}).get("pass_rate")
    return rate


def _stored_entries(file: TruthFile, key: str) -> dict[str, Mapping[str, Any]]:
    entries = enumerate((file.data or {}).get(key) or ())
    return {file.as_typed(entry["id"], key, index, "id"): entry for index, entry in entries}


def _stored_results(file: TruthFile, key: str) -> dict[str, Mapping[str, Any]]:
    """The entries that have a result."""
    return {
        name: entry
        for name, entry in _stored_entries(file, key).items()
        if entry.get("scores") or entry.get("passed") is not None
    }


def _changes(entry: Mapping[str, Any], case: CaseResult) -> Iterator[Change]:
    """Each metric that was measured then and now."""
    measured = {n: s.value for n, s in case.scores.items() if s.status != "error"}
    values = {name: value for name, value in measured.items() if value is not None}
    if entry.get("code_blocks") and case.response is not None and not case.executions:
        yield Change(case.id, "has_code", 1.0, 0.0)  # which would only leave its checks undone
    if before := entry.get("scores"):
        for name, value in values.items():
            if before.get(name) is not None:
                yield Change(case.id, name, float(before[name]), round(value, 4))
            elif value < 1 and _had_no_fault(entry, name):
                yield Change(case.id, name, 1.0, round(value, 4))
    elif case.passed is not None:
        # A bare `passed` is from a tool that tried the code and read no expectations.
        tried = ["syntax_valid", "routing_accuracy"]
        if entry.get("execution_mode") == "databricks":
            tried.append("execution_success")
        worst = min(values.get(name, 1.0) for name in tried)
        yield Change(case.id, "passed", float(entry["passed"]), worst)


def _had_no_fault(entry: Mapping[str, Any], metric: str) -> bool:
    """Whether our run would have measured this, had there been anything to find."""
    if "code_blocks" not in entry:  # another tool's
        return False
    if metric == "execution_success":
        return entry.get("execution_mode") == "databricks"
    return metric != registry.TRACE and not registry.is_judge(metric)


def _warnings(
    evaluation: Evaluation, data: Mapping[str, Any], unmeasured: Sequence[str]
) -> Iterator[str]:
    current = {"mode": evaluation.mode, "answers": evaluation.agent or "replay"}
    for key, value in current.items():
        if data.get(key, value) != value:
            yield f"The baseline has the {key} {code(str(data[key]))}, and this run {code(value)}."
    if unmeasured:
        shown = listed([code(name) for name in unmeasured])
        yield f"For some cases the baseline has {shown}, which this run did not measure."
