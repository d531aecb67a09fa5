"""The list of rules and their manual pages, made from the rules themselves."""

import textwrap
from collections.abc import Sequence

from skill_evals.model.findings import PROFILES, Rule
from skill_evals.reports.json import FORMAT_VERSION, dumps
from skill_evals.reports.markdown import table
from skill_evals.reports.markdown_escape import prose

FORMATS = ("text", "json", "markdown")
_PROFILES = (
    "`basic` has what breaks a skill. `contract` adds a house style of ten checks, and `strict` "
    "fails on more of them."
)


def write(rules: Sequence[Rule], format: str, in_full: bool) -> str:
    """A line for each rule or, `in_full`, a page. JSON and Markdown are always in full."""
    if format == "json":
        return dumps({"format_version": FORMAT_VERSION, "rules": [_data(rule) for rule in rules]})
    if format == "markdown":
        pages = [_markdown_page(rule) for rule in rules]
        return "\n\n".join(pages if in_full else [_markdown_index(rules), *pages]) + "\n"
    if in_full:
        return "\n\n".join(map(_text_page, rules)) + "\n"
    width = max(len(rule.id) for rule in rules)
    rows = [("rule", *PROFILES, "")] + [(r.id, *_levels(r), r.paragraphs[0]) for r in rules]
    lines = [f"{id:<{width}}  {a:<8} {b:<8} {c:<8} {text}".rstrip() for id, a, b, c, text in rows]
    return "\n".join([*lines, "", _PROFILES, "`skill-evals rules RULE` explains one."]) + "\n"


def _levels(rule: Rule) -> list[str]:
    return [rule.severities.get(profile, "off") for profile in PROFILES]


def _paragraphs(rule: Rule) -> list[str]:
    by_agent = "Its severity depends on the agents that it harms." if rule.by_agent else ""
    fixable = "`--fix` repairs it where only one repair makes sense." if rule.fixable else ""
    note = f"{by_agent} {fixable}".strip()
    return [*rule.paragraphs, note] if note else rule.paragraphs


def _data(rule: Rule) -> dict[str, object]:
    summary, *rest = rule.paragraphs
    return {
        "id": rule.id,
        "part": rule.part,
        "severity": {profile: rule.severities.get(profile) for profile in PROFILES},
        "by_agent": rule.by_agent,
        "fixable": rule.fixable,
        "summary": summary,
        "explanation": "\n\n".join(rest),
        "bad": rule.bad,
        "good": rule.good,
    }


def _text_page(rule: Rule) -> str:
    levels = ", ".join(f"{p}: {level}" for p, level in zip(PROFILES, _levels(rule), strict=True))
    blocks = [f"{rule.id} ({levels})", *(textwrap.fill(text, 88) for text in _paragraphs(rule))]
    for title, example in (("Bad", rule.bad), ("Good", rule.good)):
        blocks.append(f"{title}:\n{textwrap.indent(example, '    ')}")
    return "\n\n".join(blocks)


def _markdown_index(rules: Sequence[Rule]) -> str:
    rows = ((f"[{rule.id}](#{rule.id})", rule.part, *_levels(rule)) for rule in rules)
    return (
        "# Rules\n\nThis page is the output of `skill-evals rules --format markdown`. "
        f"The table gives each rule's usual severity in each profile. {_PROFILES}\n\n"
        + table(("Rule", "Part", *PROFILES), rows)
    )


def _markdown_page(rule: Rule) -> str:
    blocks = [f"## {rule.id}", *map(prose, _paragraphs(rule))]
    for title, example in (("Bad", rule.bad), ("Good", rule.good)):
        if example.startswith("("):  # it describes a file that cannot be shown
            blocks.append(f"{title}: {prose(example[1:-1])}.")
        else:
            blocks.append(f"{title}:\n\n```\n{example}\n```")
    return "\n\n".join(blocks)
