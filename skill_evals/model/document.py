"""What a run of cases shows, in a form that every output format can render.

`test` and `truth` each keep a typed result of their own, and turn it into one of these. All text
is plain; what stands between backticks is shown as code.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Status = Literal["pass", "fail", "error", "skip"]


@dataclass(frozen=True)
class Outcome:
    """One case or gate, for the formats that CI reads. `error` means that it could not run.

    `path` is absolute, and with `line` gives where the case is written.
    """

    group: str
    name: str
    status: Status
    path: str
    line: int = 1
    message: str = ""
    seconds: float | None = None


@dataclass(frozen=True)
class Table:
    """A cell that is PASS, FAIL, ERROR, FLAKY or SKIP is coloured."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Notes:
    """A list. The lines of an item after its first are its details."""

    title: str
    items: Sequence[str]
    alarming: bool = False


@dataclass(frozen=True)
class Section:
    """A heading, the sentences under it, and its tables and lists. Empty ones are left out."""

    title: str
    lead: Sequence[str] = ()
    blocks: Sequence[Table | Notes] = ()


@dataclass(frozen=True)
class Document:
    """`headline` follows the verdict, and `data` is the whole of the JSON form.

    Paths for CI are given from `root`.
    """

    title: str
    verdict: Literal["PASS", "FAIL", "ERROR"]
    headline: str
    sections: Sequence[Section] = ()
    outcomes: Sequence[Outcome] = ()
    data: Mapping[str, object] = field(default_factory=dict)
    root: str = "."

    @property
    def exit_status(self) -> int:
        """0, 1 or 3."""
        return {"PASS": 0, "FAIL": 1, "ERROR": 3}[self.verdict]
