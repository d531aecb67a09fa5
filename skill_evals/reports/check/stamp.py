"""Telling whether a stored Markdown report still matches a live run.

A report that was written on a branch lists what the branch changed. Once the branch is merged, a
live run has no changes to list, and the report is none the worse. So its last line holds two
digests: of the report less all that depends on the base, and of the text itself.
"""

import re
from dataclasses import replace

from skill_evals.model.report import Report
from skill_evals.util.regex import lazy

FORMAT_VERSION = 1

_STAMP = lazy(r"\n<!-- skill-evals report format=(\d+) catalog=(\w+) text=(\w+) -->\n?\Z")


def stamped(text: str, base_free: str) -> str:
    """A report's text with its stamp. `base_free` is the text of the report `without_base`."""
    digests = f"catalog={_digest(base_free)} text={_digest(text)}"
    return f"{text}\n<!-- skill-evals report format={FORMAT_VERSION} {digests} -->\n"


def matches(stored: str, live: str, report: Report) -> bool:
    """Whether `stored` is as good as `live`, the rendering of `report`."""
    stored, live = _normalized(stored), _normalized(live)
    if stored == live:
        return True
    then, now = _STAMP.search(stored), _STAMP.search(live)
    changed = report.versions and (report.versions.changed or report.versions.plugins)
    edited = report.routing and report.routing.edited
    if changed or edited or then is None or now is None:
        return False
    return then.group(1, 2) == now.group(1, 2) and then.group(3) == _digest(stored[: then.start()])


def without_base(report: Report) -> Report:
    """The report less what depends on the base. Errors stay: once they are fixed, it is stale."""
    routing = report.routing and replace(report.routing, base=None, edited=0, changes=())
    return replace(
        report,
        findings=tuple(f for f in report.findings if not f.from_base or f.severity == "error"),
        versions=None,
        routing=routing if routing and (routing.cases or routing.triggers) else None,
        skipped={},
    )


def _normalized(text: str) -> str:
    """The text less what git and editors may do to its line ends."""
    return "".join(f"{line.rstrip()}\n" for line in re.split(r"\r\n?|\n", text.strip()))


def _digest(text: str) -> str:
    import hashlib

    return hashlib.sha256(_normalized(text).encode("utf-8", "backslashreplace")).hexdigest()[:12]
