"""Trigger cases and declared triggers, as JSON with an entry for each assertion."""

import os
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from skill_evals.catalog.selection import Selection
from skill_evals.check.unread import warn_of_unread
from skill_evals.cli import options, progress
from skill_evals.cli.output import emit, print_error
from skill_evals.cli.scripts.shared import parser_for, selection_of
from skill_evals.cli.warnings import printed_warnings
from skill_evals.model.routing_results import Mode, TriggerCaseResult, TriggerResult
from skill_evals.reports.json import FORMAT_VERSION, attributes, dumps
from skill_evals.routing.assertions import resolve_case, score_case
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.run import declared_triggers, named_cases
from skill_evals.util.cache import cache_in
from skill_evals.util.text import code
from skill_evals.util.warnings import warn

_NOTHING_TESTED = "warning: no case is about the skills of `--skills`, so nothing was tested"
# The cells of a confusion matrix, by what was expected and what was predicted.
_CELLS = {(True, True): "tp", (False, True): "fp", (False, False): "tn", (True, False): "fn"}


@printed_warnings("warning")
def run(argv: Sequence[str]) -> int:
    """Score the prompts, and give the exit status."""
    parser = parser_for("run_trigger_evals", "Score which skill each prompt reaches.")
    parser.add_argument("--cases", metavar="FILE", help="a fixture of trigger cases")
    text = "try each declared `triggers:` phrase"
    parser.add_argument("--from-triggers", action="store_true", help=text)
    options.add_skills(parser, "only these skills compete")
    options.add_threshold(parser)
    parser.add_argument("--pretty", action="store_true", help="indent the JSON")
    args = parser.parse_args(argv)
    if not args.cases and not args.from_triggers:
        parser.error("give --cases FILE, --from-triggers, or both")

    if args.threshold and not args.cases:
        warn("`--threshold` has no effect without `--cases`.")
    selection = selection_of(args)
    warn_of_unread(selection, selection.skills)
    with cache_in(selection.cache_folder), progress.shown():
        sections, notes = _score(selection, args)
    print_error(*notes)
    output = {"format_version": FORMAT_VERSION, **sections[0]}
    if len(sections) > 1:
        output["declared_triggers"] = sections[1]
    emit(dumps(output, args.pretty))
    return 1 if any(section["summary"]["failed"] for section in sections) else 0


def _score(selection: Selection, args: Namespace) -> tuple[list[dict[str, Any]], list[str]]:
    catalog = RoutingCatalog(selection.catalog, selection.settings)
    only = frozenset(catalog.position[skill] for skill in selection.skills) if args.skills else None
    notes = []
    sections = []
    if args.cases:
        mode: Mode = "threshold" if args.threshold else "ranking"
        written, unread = named_cases(selection, [os.path.abspath(args.cases)], only_ours=True)
        notes += [f"warning: {f.location}: {f.message}. {f.fix}" for f in unread]
        cases = [resolve_case(case, catalog, only=only) for case in written]
        ranked = zip(cases, catalog.router.rank([case.query for case in cases]), strict=True)
        results = [score_case(case, ranking, catalog, mode) for case, ranking in ranked]
        sections.append(_cases(results, mode))
        if not any(result.assertions for result in results):
            notes.append(_NOTHING_TESTED)
        for result in results:
            if result.known_hard and result.assertions and result.passed:
                notes.append(f"note: case {code(result.id)} is marked `known_hard`, and now passes")
    if args.from_triggers:
        declared = declared_triggers(catalog, selection.skills, only)
        sections.append(_triggers([result for *_, result in declared]))
    return sections, notes


def _cases(results: Sequence[TriggerCaseResult], mode: Mode) -> dict[str, Any]:
    entries = []
    cells: dict[str, Counter[str]] = defaultdict(Counter)
    for case in results:
        is_ranked = mode == "ranking" and any(a.expected for a in case.assertions)
        for assertion in case.assertions:
            cells[assertion.skill][_CELLS[assertion.expected, assertion.predicted]] += 1
            outcome = attributes(assertion, "skill expected predicted score passed")
            entry = {"case_id": case.id, **outcome, "type": case.type}
            if is_ranked:
                entry["winner"] = case.winner
            if case.known_hard:
                entry["known_hard"] = True
            entries.append(entry)
    tally = Counter(("known_hard" in entry, entry["passed"]) for entry in entries)
    summary = {
        "cases": len(results),
        "assertions": len(entries),
        "passed": tally[False, True],
        "failed": tally[False, False],
        "known_hard_passed": tally[True, True],
        "known_hard_failed": tally[True, False],
        "mode": mode,
    }
    skills = [_skill(name, cells[name]) for name in sorted(cells)]
    return {"summary": summary, "skills": skills, "assertions": entries}


def _skill(name: str, cells: Counter[str]) -> dict[str, Any]:
    tp, fp, fn = cells["tp"], cells["fp"], cells["fn"]
    ratios = {"precision": (tp, tp + fp), "recall": (tp, tp + fn), "f1": (2 * tp, 2 * tp + fp + fn)}
    counts = {cell: cells[cell] for cell in _CELLS.values()}
    return {"skill": name, **counts, **{k: round(a / (b or 1), 4) for k, (a, b) in ratios.items()}}


def _triggers(results: Sequence[TriggerResult]) -> dict[str, Any]:
    passed = sum(result.passed for result in results)
    summary = {
        "skills_with_triggers": len({result.skill for result in results}),
        "assertions": len(results),
        "passed": passed,
        "failed": len(results) - passed,
    }
    keys = "skill trigger self_score routes collision_with collision_score passed"
    return {"summary": summary, "assertions": [attributes(result, keys) for result in results]}
