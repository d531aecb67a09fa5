"""How an answer says that a block is not to be run, or shows what not to do.

An author writes `no-run` or `wrong` after the fence's language. An agent knows neither word, so
a plain label counts too: above the block, or in a comment. A doubtful one does not count.
"""

from collections.abc import Sequence
from typing import Literal

from skill_evals.util.regex import lazy

Mark = Literal["", "no-run", "wrong", "partly wrong"]

NOT_RUN = {
    "no-run": "it is marked `no-run`",
    "wrong": "the answer marks it as wrong",
    "partly wrong": "the answer marks a part of it as wrong",
}

_MAX_LABEL = 200
_WRONG = lazy(
    r"(?i)^(?:[❌✗✘🚫⛔]"
    r"|(?:wrong|incorrect|bad|anti-?pattern|avoid|don['’]t)"
    r"(?: (?:way|example|approach|practice|pattern|usage))?(?:[:!]|\.?$| [-–—(]))"
    r"|\b(?:do not|don['’]t|never) (?:do|write) (?:this|that|the following)(?:[:!.,]|$| [-–—(])"
)
_RIGHT = lazy(r"(?i)^(?:[✅✓✔]|(?:correct|right|good|better|instead|fix|do this|prefer|use)\b)")
# A label with one of these may well introduce the remedy.
_REMEDY = lazy(
    r"(?i)[✅✓✔]|\b(?:correct|right|good|better|instead|rather|fix|prefer)\b|[.;,] use\b"
)
_COMMENT = lazy(r"(?:^|\s)(?:#|--|//) ?(?=\S)")
_EMPHASIS = str.maketrans("", "", "*_")


def mark_of(info: str, above: Sequence[str], code: str) -> Mark:
    """The mark of a block, from its fence's `info`, the lines just `above` it and its comments."""
    words = info.lower().replace(",", " ").split()[1:]
    if "wrong" in words:
        return "wrong"
    if "no-run" in words:
        return "no-run"
    label = next((line for line in reversed(above) if line.strip()), "")
    label = label[:_MAX_LABEL].lstrip("#> \t").translate(_EMPHASIS).strip()
    is_wrong = bool(_WRONG.search(label)) and not _REMEDY.search(label)
    verdicts = _line_verdicts(code, is_wrong)
    if True not in verdicts:
        return ""
    return "partly wrong" if False in verdicts else "wrong"


def _line_verdicts(code: str, is_all_wrong: bool) -> set[bool]:
    """Whether each line of code is wrong. A comment speaks for its line, or its paragraph."""
    verdicts = set()
    is_wrong = default = is_all_wrong
    for line in code.split("\n"):
        found = _COMMENT.search(line)
        comment = line[found.end() :][:_MAX_LABEL].strip() if found else ""
        has_code = bool((line[: found.start()] if found else line).strip())
        says_wrong = bool(_WRONG.search(comment))
        if _RIGHT.search(comment):
            is_wrong = default = False
        elif not line.strip():
            is_wrong = default
        elif says_wrong and not has_code:
            is_wrong = True
        if has_code:
            verdicts.add(is_wrong or says_wrong)
    return verdicts
