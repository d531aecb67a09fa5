"""`evals.json` with a `trigger` in each case: `{"evals": [{"trigger": {"input", ...}}]}`."""

from typing import Any

from skill_evals.suites.case_format import CaseContext, Entry, ParsedCase, objects_in
from skill_evals.suites.formats import evals
from skill_evals.suites.trigger_case import TriggerCase


def _recognises(data: Any) -> bool:
    return any(isinstance(item.get("trigger"), dict) for item in objects_in(data, "evals"))


def _read_trigger(entry: Entry) -> TriggerCase:
    trigger = entry.data["trigger"]
    return entry.owner_case(trigger["input"], trigger["should_trigger"])


def _read_for_agent(entry: Entry, context: CaseContext) -> ParsedCase:
    from skill_evals.suites.eval_case import read_eval_case

    return read_eval_case(entry, context, tests_choice=True)


FORMAT = evals.FORMAT._replace(
    name="trigger-evals",
    recognises=_recognises,
    read_trigger=_read_trigger,
    read_for_agent=_read_for_agent,
)
