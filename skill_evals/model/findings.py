"""Where a fault is, which rule names it, and how much it matters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from skill_evals.util.paths import display

Severity = Literal["error", "warning", "info"]
Profile = Literal["basic", "contract", "strict"]
VersionPolicy = Literal["per-change", "per-release"]
Part = Literal["lint", "versions", "routing", "overlap", "report"]

ALL_PARTS: tuple[Part, ...] = ("lint", "versions", "routing", "overlap")  # of a check
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
PROFILES: tuple[Profile, ...] = ("basic", "contract", "strict")


class Span(NamedTuple):
    """A stretch of text: character offsets from 0, and the line and column of its start from 1."""

    start: int
    end: int
    line: int
    column: int


FILE_START = Span(0, 0, 1, 1)


@dataclass(frozen=True)
class Finding:
    """One fault. `path` is relative to the working directory, and `fix` says what to do.

    `excerpt` is the line itself, where showing it helps. `from_base` marks a finding that comes
    from comparing with a git base. `subject` tells a rule's findings in one file apart, whatever
    their lines and wording. `size` measures what is too long, so that a baseline sees it grow.
    `span_length` counts the characters at fault from `line` and `column`, where that is known.
    Of findings of one severity, those with more `weight` of evidence come first.
    """

    rule: str
    severity: Severity
    skill: str | None
    path: str
    line: int
    column: int
    message: str
    fix: str
    excerpt: str = field(default="", compare=False, repr=False)
    from_base: bool = field(default=False, compare=False, repr=False)
    subject: str = field(default="", compare=False, repr=False)
    size: int | None = field(default=None, compare=False, repr=False)
    span_length: int = field(default=0, compare=False, repr=False)
    weight: float = field(default=0, compare=False, repr=False)

    @property
    def location(self) -> str:
        """The place, as editors read it."""
        return f"{self.path}:{self.line}:{self.column}"


@dataclass(frozen=True, eq=False)
class Rule:
    """A kind of fault, with its manual page.

    The first paragraph of `doc` is the summary. An example in parentheses describes a file that
    cannot be shown. A profile that is missing from `severities` does not run the rule. For
    a rule that goes `by_agent`, they give the usual case: see `lint.impact`.
    """

    id: str
    part: Part
    severities: Mapping[Profile, Severity]
    doc: str
    bad: str
    good: str
    from_base: bool = field(default=False, kw_only=True)
    by_agent: bool = field(default=False, kw_only=True)
    fixable: bool = field(default=False, kw_only=True)

    @property
    def paragraphs(self) -> list[str]:
        """The manual page, a string a paragraph."""
        return [" ".join(block.split()) for block in self.doc.strip().split("\n\n")]

    def finding(
        self,
        profile: Profile,
        skill: str | None,
        path: str,
        at: Span,
        message: str,
        fix: str,
        subject: str = "",
    ) -> Finding:
        """Report this fault in the file `path`."""
        return Finding(
            rule=self.id,
            severity=self.severities.get(profile, "warning"),
            skill=skill,
            path=display(path),
            line=at.line,
            column=at.column,
            message=message,
            fix=fix,
            from_base=self.from_base or self.part == "versions",
            subject=subject,
            span_length=at.end - at.start,
        )


def severities(
    basic: Severity | None = None, contract: Severity | None = None, strict: Severity | None = None
) -> Mapping[Profile, Severity]:
    """A rule's severity in each profile. A profile inherits from the one before it."""
    levels = (basic, contract or basic, strict or contract or basic)
    return {profile: level for profile, level in zip(PROFILES, levels, strict=True) if level}


def by_severity(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Findings with the gravest first, then by weight, and then in file order."""
    in_order = sorted(findings, key=lambda f: (f.path, f.line, f.column))
    return tuple(sorted(in_order, key=lambda f: (SEVERITIES.index(f.severity), -f.weight)))
