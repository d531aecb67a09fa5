"""Signs that a case which has no trigger label is one that its skill should stay out of.

Many formats take a prompt for a positive unless told otherwise, and their authors mark negatives
in words or keys of their own. A sign is no proof, so such a case counts as neither.
"""

import json
import os
import re
from typing import Any

from skill_evals.suites.case_format import Entry, texts_at
from skill_evals.util.regex import lazy

_NAMING_KEYS = "id name eval_name title tags type kind category scenario_type expect expected"
_PROSE_KEYS = "expected_output ground_truth expected_behavior expectations assertions rubric"
_NOTE_KEYS = "description notes expected"
_NEGATIVE_NAME = lazy(
    r"(?i)(?<![a-z])(?:neg(?:ative)?|(?:not?|non|anti|dont)[\W_]?(?:trigger|activat|invo[ck]|fire)"
    r"[a-z]*|should[\W_]?not|near[\W_]?miss|out[\W_]of[\W_]scope|off[\W_]?topic|unrelated|decoy"
    r"|distractor|false[\W_]positive[\W_]trigger)(?![a-z])"
)
_LABEL_KEY = lazy(
    r"(?i)trig+er|activat|invo[ck]|fire|(?:should|expect\w{0,20})[_-]?(?:load|use|skill)"
)
_NEGATIVE_KEY = lazy(r"(?i)negative|(?:not|no)[_-]?(?:trigger|activat)")
_NOT = r"(?:\bnot|n't|\bnever)\W{1,3}"
_NEGATIVE_PROSE = lazy(
    rf"(?i){_NOT}(?:be )?(?:trigger|activate|fire)(?:e?d|s)?\b(?! an?y? )"
    rf"|{_NOT}(?:invoke|load|use|select|engage|apply)s? (?:the|this|any) skill"
    rf"|\bskill (?:\w+ ?)?{_NOT}(?:be )?(?:invoked|load|used|selected|engage|appl)"
    r"|\bno skill (?:should|is|must)|\bnegative (?:case|test|trigger|control)"
)


def may_be_negative(entry: Entry) -> bool:
    """Whether a name, a key or a sentence of the case, or its folder, suggests a negative."""
    data = entry.data
    folders = os.path.dirname(entry.file.path).split(os.sep)[-2:]
    names = [name for key in _NAMING_KEYS.split() for name in texts_at(data, key)]
    if any(map(_NEGATIVE_NAME.search, names)) or _NEGATIVE_NAME.fullmatch(folders[-1]):
        return True
    if any(_is_negative_key(key, value) for key, value in data.items()):
        return True
    said = [data.get(key) for key in f"{_PROSE_KEYS} {_NOTE_KEYS}".split()]
    prose = json.dumps(said, ensure_ascii=False)
    own = "|".join(re.escape(name) for name in (entry.owner().name, *folders) if name)
    verb = r"(?:invoke|load|use|select)s? (?:the )?\W?"
    by_name = own and re.search(rf"(?i){_NOT}{verb}(?:{own})\W?(?: skill|[.,;\"])", prose)
    return bool(by_name or _NEGATIVE_PROSE.search(prose))


def _is_negative_key(key: str, value: Any) -> bool:
    if _NEGATIVE_KEY.search(key):
        return value is True
    if isinstance(value, dict):
        return any(_is_negative_key(inner, item) for inner, item in value.items())
    return bool(_LABEL_KEY.search(key)) and str(value).lower() in ("false", "no", "none", "[]")
