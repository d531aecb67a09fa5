"""Symbolic links in a checkout: a file that changes does so under every path that leads to it."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from skill_evals.util.paths import is_within, upwards
from skill_evals.vcs.changes import LINK_MODE
from skill_evals.vcs.repository import Repository


def through_links(repository: Repository, paths: Collection[str]) -> set[str]:
    """The other paths by which these files are reached."""
    if not paths:
        return set()
    tracked = repository.records("ls-files", "-z", "--stage", "--recurse-submodules")
    names = (record.partition("\t")[2] for record in tracked if record.startswith(LINK_MODE))
    links = _Links(filter(os.path.islink, {*map(repository.path, names), *paths}))
    return {alias for path in paths for alias in links.aliases(path)} if links.by_target else set()


class _Links:
    """Links, by where each points. A chain is followed a link at a time, as any may change."""

    def __init__(self, links: Iterable[str]) -> None:
        self.by_target: dict[str, list[str]] = defaultdict(list)
        self._passing_through: dict[str, list[str]] = defaultdict(list)
        for link in sorted(links):
            target = os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))
            if not is_within(link, target):  # a link back up would hold the whole checkout
                self.by_target[target].append(link)
                for folder in filter(os.path.islink, upwards(os.path.dirname(target))):
                    self._passing_through[folder].append(link)

    def aliases(self, path: str) -> Iterator[str]:
        waiting = [path]
        followed: set[str] = set()
        while waiting:
            here = waiting.pop()
            found = {link: link for link in self._passing_through.get(here, ())}
            for target in upwards(here):
                found |= {
                    link: link + here[len(target) :] for link in self.by_target.get(target, ())
                }
            aliases = [alias for link, alias in found.items() if link not in followed]
            followed.update(found)
            waiting += aliases
            yield from aliases
