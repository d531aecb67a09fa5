"""vally's `eval.yaml`: `stimuli`, each with a prompt, an environment and graders."""

import re
from collections.abc import Iterator

from skill_evals.documents.schema import Violation
from skill_evals.documents.unread_keys import KeyCheck
from skill_evals.suites.case_format import (
    CaseContext,
    CaseFormat,
    Entry,
    ParsedCase,
    objects_in,
    texts_at,
    value_like,
)
from skill_evals.suites.trigger_case import Mention, TriggerCase

# `eval.yaml`, and the names that projects give to several in a folder: `smoke.eval.yml`.
EVAL_YAML = r"(?:[^/]*[._-])?eval(?:[._-][^/]*)?\.ya?ml"
_ENVIRONMENTS = ("environment", "agent_environment")


def _faults(entry: Entry) -> Iterator[Violation]:
    if not (entry.data.get("prompt") or entry.data.get("turns")):
        yield Violation(entry.keys, "has no `prompt` or `turns`", "Add it.")


def _invocations(entry: Entry, side: str, older_key: str) -> list[Mention]:
    """The skills that graders require or disallow for the first prompt."""
    names = texts_at(entry.data, "constraints", older_key)
    for grader in objects_in(entry.data, "graders"):
        if grader.get("type") == "skill-invocation" and not grader.get("turn"):
            # Over several turns, a skill that is required may be meant for a later one.
            is_open = side == "required" and len(entry.data.get("turns") or ()) > 1
            if "turn" in grader or not is_open:
                names += texts_at(grader, "config", side)
    return [Mention(name, entry.at, is_optional=True) for name in dict.fromkeys(names)]


def _read_trigger(entry: Entry) -> TriggerCase:
    data = entry.data
    trigger = _invocations(entry, "required", "expect_skills")
    avoid = _invocations(entry, "disallowed", "reject_skills")
    levels = (data, entry.top)
    tagged = [name for level in levels for name in texts_at(level, "tags", "skill")]
    paths = [p for top in levels for key in _ENVIRONMENTS for p in texts_at(top, key, "skills")]
    owner = Mention(tagged[0] if tagged else "", entry.at, is_owner=True)
    return entry.labelled_case(
        (data.get("turns") or [data.get("prompt")])[0],
        trigger,
        avoid,
        name=str(data.get("name") or ""),
        about=(owner, *trigger, *avoid, *(Mention.of_path(path, entry.at) for path in paths)),
    )


def _read_for_agent(entry: Entry, context: CaseContext) -> ParsedCase:
    from skill_evals.suites.graders.vally import read_case

    return read_case(entry, context), []


FORMAT = CaseFormat(
    name="vally",
    file_pattern=EVAL_YAML,
    recognises=lambda data: isinstance(data, dict) and "stimuli" in data,
    claims=lambda file: bool(file.error and re.search(r"(?m)^stimuli:", file.text)),
    read_trigger=_read_trigger,
    read_for_agent=_read_for_agent,
    cases_at=("stimuli",),
    shape="stimuli: [...]",
    faults=_faults,
    unread=KeyCheck("vally", with_misplaced=False).unread,
    alike=lambda case: value_like(case, "stimuli") is not None,
    shares_names=True,
)
