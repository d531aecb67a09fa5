"""Where a finding is for GitHub, which knows only the repository's paths and follows no link."""

import os
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from skill_evals.model.document import Document
from skill_evals.model.findings import Finding
from skill_evals.util.checkout import checkout_root
from skill_evals.util.paths import display, is_within, upwards


class Location(NamedTuple):
    """A place in the repository: its `path` from the top, and its absolute `disk_path`.

    `found_as` is the finding's own path from the top, links and all. `has_lines` says that the
    place is the file in which the finding's line lies, and no folder or link that stands for it.
    With `leads_out`, it is a link to something outside the repository.
    """

    path: str
    disk_path: str
    found_as: str
    has_lines: bool
    leads_out: bool = False

    def start(self, finding: Finding) -> tuple[int, int]:
        """The line and the column to point at."""
        return (finding.line, finding.column) if self.has_lines else (1, 1)

    def origin(self, finding: Finding) -> str:
        """A sentence that tells how the finding was reached, if that was through a link."""
        if self.leads_out:
            return f"It is at {self.found_as}:{finding.line}, behind a link out of the repository."
        return "" if self.path == self.found_as else f"Reached by a link, as {self.found_as}."


def located(document: Document) -> Iterator[tuple[Finding, Location]]:
    """The document's annotations, each with its place."""
    root = os.path.abspath(document.root or checkout_root(os.curdir) or os.curdir)
    locate = cache(partial(_locate, root=root, top=checkout_root(root) or root))
    return ((finding, locate(finding.path)) for finding in document.annotations)


def _locate(path: str, root: str, top: str) -> Location:
    """The real file or folder. Failing that, the link that is broken or leaves the repository."""
    name = os.fsdecode(path.encode("utf-8", "surrogateescape"))
    given = os.path.normpath(os.path.join(root, name))
    found_as = display(given, top)
    real_top = os.path.realpath(top)
    real = os.path.realpath(given)
    is_inside = is_within(real, real_top)
    if is_inside and os.path.exists(given):
        return Location(display(real, real_top), real, found_as, not os.path.isdir(real))
    for step in upwards(given):
        link = os.path.join(os.path.realpath(os.path.dirname(step)), os.path.basename(step))
        if is_within(link, real_top) and os.path.lexists(link):
            leads_out = not is_inside and os.path.exists(link)
            if os.path.islink(link) and (leads_out or not os.path.exists(link)):
                path = display(link, real_top)
                return Location(path, link, found_as, has_lines=False, leads_out=leads_out)
            break
    # The file is gone, or it never was the repository's.
    path = display(real, real_top) if is_inside else found_as
    return Location(path, real, found_as, has_lines=True)
