"""A result as every output format takes it: sections for people, outcomes and data for programs.

`check`, `test` and `truth` each keep a typed result of their own, and turn it into a Document.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from skill_evals.model.findings import Finding, Rule
from skill_evals.model.inline import Badge, Inline, verdict_badge

if TYPE_CHECKING:  # lint should not pay for defining scores
    from skill_evals.model.score import Status

RunVerdict = Literal["PASS", "FAIL", "ERROR"]


class OutcomeRule(NamedTuple):
    """The rule that annotates the outcomes of one status: what it means, and what to do."""

    id: str
    summary: str
    help: str


OUTCOME_RULES = {
    "fail": OutcomeRule(
        "test-failed",
        "A case or a gate failed.",
        "The message names what fell short. Correct the skill, or the case if that is wrong.",
    ),
    "error": OutcomeRule(
        "could-not-run",
        "A case has no verdict.",
        "The message names the cause, which says nothing of the skill. Remove it and run again.",
    ),
}


class Outcome(NamedTuple):
    """One test, as CI services count them. `path` and `line` say where it is written.

    `message` says why it did not pass. A test that findings failed has the `rule` of the first, and
    all of them as `details`. `output` is what it has to say besides.
    """

    group: str
    name: str
    status: "Status"
    path: str
    line: int = 1
    message: str = ""
    seconds: float | None = None
    rule: str = ""
    details: str | None = None
    output: str = ""


class Paragraph(NamedTuple):
    """A paragraph, which as a `note` is set in a quieter type."""

    text: Inline
    title: str = ""
    is_note: bool = False


class Table(NamedTuple):
    """A table. In HTML `name` is its id, and a script filters its rows by their `row_data`."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Inline]]
    name: str = ""
    row_data: Sequence[Mapping[str, str]] = ()
    shown_if_empty: bool = False


class Notes(NamedTuple):
    """A list. In an item that is a string, the lines after the first are its details."""

    title: str
    items: Sequence[Inline]
    alarming: bool = False


class Folded(NamedTuple):
    """A block that opens on a click."""

    summary: str
    body: Table | Notes | Paragraph


class Figure(NamedTuple):
    """A picture or a control, in HTML that is already escaped. Other formats leave it out.

    `style` is the CSS that it needs. That of every page must stay, for stored pages to verify.
    """

    html: str
    style: str = ""


Block = Paragraph | Table | Notes | Folded | Figure


class Section(NamedTuple):
    """A heading, the sentences under it, and its blocks.

    In HTML, a `tight` heading shares its line with what follows. A stored page is verified by line.
    """

    title: str
    lead: Sequence[Inline] = ()
    blocks: Sequence[Block] = ()
    tight: bool = False


class Document(NamedTuple):
    """A result to write. `headline` follows the verdict, and `data` is the whole of the JSON form.

    `verdict_word` stands for the verdict, if given. Unless there are `findings`, the gravest first
    and with their `rules`, each outcome that did not pass is annotated. The annotations' paths
    start from `root`, or else from the repository of the working directory.
    """

    title: str
    verdict: RunVerdict
    headline: str
    sections: Sequence[Section] = ()
    outcomes: Sequence[Outcome] = ()
    data: Mapping[str, object] = {}
    verdict_word: str = ""
    findings: Sequence[Finding] | None = None
    rules: Sequence[Rule] = ()
    root: str = ""

    @property
    def exit_status(self) -> int:
        """The command's exit status: 0, 1 or 3."""
        return {"PASS": 0, "FAIL": 1, "ERROR": 3}[self.verdict]

    @property
    def badge(self) -> Badge:
        """The verdict as it is shown."""
        return verdict_badge(self.verdict)._replace(label=self.verdict_word or self.verdict)

    @property
    def filled_sections(self) -> list[Section]:
        """The sections less their empty tables and lists, and less those that have nothing left."""
        sections = (s._replace(blocks=list(filter(_is_filled, s.blocks))) for s in self.sections)
        return [section for section in sections if section.lead or section.blocks]

    @property
    def annotations(self) -> Sequence[Finding]:
        """What a CI service should point at."""
        if self.findings is not None:
            return self.findings
        return [_annotation(o) for o in self.outcomes if o.status in OUTCOME_RULES]


def _is_filled(block: Block) -> bool:
    if isinstance(block, Table):
        return bool(block.rows) or block.shown_if_empty
    return not isinstance(block, Notes) or bool(block.items)


def _annotation(outcome: Outcome) -> Finding:
    name = f"{outcome.group}: {outcome.name}"
    return Finding(
        rule=OUTCOME_RULES[outcome.status].id,
        severity="error",
        skill=None,
        path=outcome.path,
        line=outcome.line,
        column=1,
        message=f"{name}: {outcome.message}".rstrip(". :"),
        fix="",
        subject=name,
    )
