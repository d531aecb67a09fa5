"""The routing cases of `truth`: `.test/skills/_routing/ground_truth.yaml`."""

import os
from typing import Any

from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.suites.case_format import CaseFormat, Entry, objects_in
from skill_evals.suites.trigger_case import TriggerCase


def _recognises(data: Any) -> bool:
    expectations = (item.get("expectations") for item in objects_in(data, "test_cases"))
    return any(isinstance(e, dict) and "expected_skills" in e for e in expectations)


def _read_trigger(entry: Entry) -> TriggerCase:
    skills = entry.mentions("expectations", "expected_skills")
    kind = "implicit" if skills else "negative"
    return entry.trigger_case(entry.data["inputs"]["prompt"], trigger=skills, type=kind)


FORMAT = CaseFormat(
    name="routing-truth",
    file_pattern=r"_routing/ground_truth\.yaml",
    recognises=_recognises,
    claims=lambda file: file.path.endswith(os.path.join("_routing", "ground_truth.yaml")),
    read_trigger=_read_trigger,
    cases_at=("test_cases",),
    shape="test_cases: [...]",
    unread=KeyCheck("routing-truth", closed=["expectations"], foreign=["is_multi_skill"]).unread,
    needs_catalog=True,
)
