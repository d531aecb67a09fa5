"""skilltest's case files: one YAML file a case, with `skill`, `input` and `evals`."""

import re

from skill_evals.suites.case_format import CaseContext, CaseFormat, Entry, ParsedCase


def _read_for_agent(entry: Entry, context: CaseContext) -> ParsedCase:
    from skill_evals.suites.skilltest_case import read_skilltest_case

    return read_skilltest_case(entry, context)


FORMAT = CaseFormat(
    name="skilltest",
    file_pattern=r"[^/]*\.skilltest\.ya?ml",
    recognises=lambda data: isinstance(data, dict) and not {"skill", "input"}.isdisjoint(data),
    claims=lambda file: bool(re.search(r"(?m)^\W?(skill|input)\W?:", file.text)),
    read_for_agent=_read_for_agent,
)
