"""Telling a report of ours from a user's own file, by how it starts or ends."""

from skill_evals.util.regex import lazy

_VERDICT = r"(?:PASS|FAIL|ERROR|Passed|Failed|Listing|Done|Incomplete)"
_COUNTS = r"(?:Passed|Failed): [\d,]+ errors? and [\d,]+ warnings? in "
_STARTS = (
    # Markdown: of a run, of `rules` and of `why`
    rf"# [^\n]*\n\n\*\*{_VERDICT}:\*\* ",
    r"# Rules\n\nThis page is the output of `skill-evals rules",
    r'Prompt: \\?"[^\n]*"\n\n(?:\| Rank \| Skill |No skill wins)',
    # Text: of `test` and `truth`, of `rules`, of `why`, of `--diff` and of `listing`
    _COUNTS,
    r"(?:PASS|FAIL|ERROR): [^\n]*"
    r"(?:\n\n|\b(?:cases?|prompts?|candidates?|scorers?|Saved|\d+ files?)\b)",
    r"rule +basic +contract +strict\n|[a-z-]+ \(basic: \w+, contract: ",
    r'"[^\n]*"\n\n(?: +[\d-]+  [^\n]*  -?\d\.\d{3}|No skill wins)',
    r"--- a/[^\n]*/(?i:SKILL\.md)\t?\n\+\+\+ b/|--- a/SKILL\.md\n",
    r"[\w. ]+: (?:no skills|[\d,]+ (?:listed|cut|name-only|hidden|disabled|shadowed|refused))\b",
    r"(?:Done|Incomplete): [\d,]+ (?:new answers? from|requests? would go to) ",  # `ask`
    # GitHub's annotations, HTML, JUnit, SARIF and JSON
    r"::(?:error|warning|notice) file=",
    r"<!DOCTYPE html>\n(?s:.{0,2000}?)<title>(?s:.*?)<p class=\"verdict\"><span class=\"badge ",
    r'<\?xml [^\n]*\n<testsuites name="skill-evals"',
    r'\{\n  "\$schema": "[^"]*sarif(?s:.{0,200}?)"name": "skill-evals"',
    r'\{\n  "format_version": \d+,\n  "(?:summary|skill|rules|prompts?|cases|listings)": ',
)
_START = lazy("|".join(_STARTS))
_END = lazy(rf"\n\n{_COUNTS}[^\n]*\n(?:Next: [^\n]*\n)?\Z")  # the text of a check
_ENOUGH = 16_000


def is_report(text: str) -> bool:
    """Whether some command wrote this text, in any format. Git may have changed its line ends.

    A JSON file of cases can start as a report does: the caller has to rule those out.
    """
    start, end = (part.replace("\r\n", "\n") for part in (text[:_ENOUGH], text[-_ENOUGH:]))
    return bool(_START.match(start) or _END.search(end))
