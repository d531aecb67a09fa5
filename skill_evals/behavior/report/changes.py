"""What `--changed` ran and skipped, added to a report or a list of cases."""

from collections import defaultdict
from collections.abc import Sequence

from skill_evals.behavior.changed import CaseReason, ChangedCases
from skill_evals.model.document import Document, Notes, Section
from skill_evals.util.text import code, count, listed


def with_changes(report: Document, changes: ChangedCases) -> Document:
    """The report with a section and a key that give the reason for each case."""
    base = code(changes.base)
    total = count(len(changes.run) + len(changes.skipped), "case")
    headline = report.headline
    if not changes.run:
        headline = f"nothing to run, since the change from {base} affects none of {total}"
    lead = [f"The change affects {len(changes.run):,} of {total}."] if changes.run else []
    if changes.untested:
        lead.append(f"Changed, and with no cases: {listed(list(map(code, changes.untested)))}.")
    skipped = Notes("Skipped", _by_reason(changes.skipped))
    blocks = [Notes("Affected", _by_reason(changes.run)), skipped]
    data = {
        "base": changes.base,
        "run": list(map(_data, changes.run)),
        "skipped": list(map(_data, changes.skipped)),
        "untested": changes.untested,
    }
    return report._replace(
        headline=headline,
        sections=[*report.sections, Section(f"Changes since {changes.base}", lead, blocks)],
        data={**report.data, "changed": data},
    )


def _by_reason(choices: Sequence[CaseReason]) -> list[str]:
    """An item for each reason, which names the skills and their cases."""
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for skill, case, reason in choices:
        found[reason][skill].append(code(str(case)))
    items = []
    for reason, by_skill in found.items():
        names = [f"{code(skill)} ({_cases(ids)})" for skill, ids in by_skill.items()]
        items.append(f"{listed(names, most=20)}\n{reason[0].upper()}{reason[1:]}.")
    return items


def _cases(ids: Sequence[str]) -> str:
    return count(len(ids), "case") if len(ids) > 3 else ", ".join(ids)


def _data(choice: CaseReason) -> dict[str, str]:
    return {"skill": choice.skill, "id": str(choice.case), "reason": choice.reason}
