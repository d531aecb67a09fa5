"""The `eval.yaml` that dotnet/skills had before vally: `scenarios`, each with a prompt."""

import re
from typing import Any

from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.suites.case_format import (
    CaseContext,
    CaseFormat,
    Entry,
    ParsedCase,
    objects_in,
    value_like,
)
from skill_evals.suites.formats.negatives import may_be_negative
from skill_evals.suites.formats.vally import EVAL_YAML
from skill_evals.suites.trigger_case import TriggerCase

_OWN_KEYS = frozenset({"assertions", "rubric", "setup", "expect_activation", "expect_tools"})


def _is_scenario(case: dict[str, Any]) -> bool:
    return value_like(case, "prompt") is not None and not _OWN_KEYS.isdisjoint(case)


def _read_trigger(entry: Entry) -> TriggerCase:
    data = entry.data
    should_trigger = data.get("expect_activation", None if may_be_negative(entry) else True)
    return entry.owner_case(data["prompt"], should_trigger, name=str(data.get("name") or ""))


def _read_for_agent(entry: Entry, context: CaseContext) -> ParsedCase:
    from skill_evals.suites.graders.vally_scenarios import read_case

    return read_case(entry, context), []


FORMAT = CaseFormat(
    name="vally-scenarios",
    file_pattern=EVAL_YAML,
    recognises=lambda data: any(map(_is_scenario, objects_in(data, "scenarios"))),
    claims=lambda file: bool(file.error and re.search(r"(?m)^scenarios:", file.text)),
    read_trigger=_read_trigger,
    read_for_agent=_read_for_agent,
    cases_at=("scenarios",),
    shape="scenarios: [...]",
    unread=KeyCheck("vally-scenarios", with_misplaced=False).unread,
    alike=lambda case: "scenarios" not in case and value_like(case, "scenarios") is not None,
    shares_names=True,
)
