"""Files of prompts that are recognised only in order to say that they are not read."""

import os
import re
from typing import NamedTuple

_SMALLEST_FORM = (
    'The smallest form that is read is `[{"query": "...", "should_trigger": true}]`, '
    "in a skill's `evals/eval_queries.json`."
)


class ForeignFormat(NamedTuple):
    """A kind of file that is not read, for a `cause`. Its text has each pattern of `signs`."""

    name: str
    cause: str
    signs: tuple[str, ...]
    fix: str = _SMALLEST_FORM
    file_pattern: str = ""
    is_a_runners: bool = True


def _key(names: str) -> str:
    """A key of a JSON or YAML file, at any depth."""
    return rf"""(?:^[ \t-]*|[{{,][ \t]*)["']?(?:{names})["']?[ \t]*:"""


def _top(names: str) -> str:
    return rf"^(?:{names}):"


def _runner(name: str, *signs: str, file_pattern: str = "") -> ForeignFormat:
    cause = f"the format of {name} is not supported"
    return ForeignFormat(name, cause, signs, file_pattern=file_pattern)


_PROMPT = _key("prompt|query|q|question|input|user_prompt|request")
_VERDICT = _key(r"(?:expect|should|assert|trigger|check|rubric|criteri|label|ground_truth)\w*")
_OTHER_NAME = ForeignFormat(
    "other name",
    "the name is not one that the runner looks for",
    (),
    "To run one, give its path as the cases.",
    is_a_runners=False,
)
HOME_MADE = ForeignFormat(
    "home-made", "the format is not known", (_PROMPT, _VERDICT), is_a_runners=False
)
_FORMATS = (
    _runner("Tessl", _key("checklist"), file_pattern=r"criteria\.json\Z"),
    _runner("promptfoo", file_pattern=r"promptfoo.*\.(?:ya?ml|json)\Z"),
    _runner("promptfoo", _key("vars"), _key("assert")),
    _runner("skill-up", _top("engine"), _top("cases")),
    _runner("skill-up", _top("input"), _key("prompt"), _top("expect|judge")),
    _runner("skillgrade", _top("tasks"), _key("instruction"), _key("graders")),
    ForeignFormat(
        "waza task",
        "a task of waza is run only through the `eval.yaml` that lists it",
        (_top("inputs"), _top("id|name"), _key("prompt|prompt_file"), _top("expected|graders")),
        "List it under `tasks`, or give the path of the file that does.",
    ),
    _OTHER_NAME._replace(signs=(_top("stimuli"),)),
    _OTHER_NAME._replace(signs=(_top("skill"), _top("tasks"), r"""\.ya?ml\b""")),
    _OTHER_NAME._replace(signs=(_key("expected_skill"), _key("ground_truth|expected_output"))),
    _OTHER_NAME._replace(signs=(_key("skill_name"), _key("evals"), _key("prompt"))),
    HOME_MADE,
    HOME_MADE._replace(
        signs=(_key("positives?|should_trigger"), _key(r"negatives?|should_not\w*"))
    ),
)


def foreign_format(path: str, text: str) -> ForeignFormat | None:
    """What a file that no reader takes seems to be. None if it is no file of prompts."""
    name = os.path.basename(path)
    if name == "eval_metadata.json":  # the record of a run, by skill-creator or by `test`
        return None
    for format in _FORMATS:
        has_signs = (re.search(sign, text, re.MULTILINE) for sign in format.signs)
        if re.match(format.file_pattern, name) and all(has_signs):
            return format
    return None
