"""From what each agent objects to in a plugin's files, to one problem for each cause."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skill_evals.catalog.packages import Marketplace, Package
from skill_evals.catalog.plugins import ManifestRecord
from skill_evals.catalog.skill import Skill
from skill_evals.documents.json_reader import Key, json_path
from skill_evals.lint.rule import Problem
from skill_evals.model.agents import Effect

CatalogProblems = Iterator[tuple[Skill | None, Problem]]

REFUSE_PLUGIN = "refuse the plugin"
REFUSE_MARKETPLACE = "refuse the whole marketplace"
REFUSALS = {"plugin": REFUSE_PLUGIN, "marketplace": REFUSE_MARKETPLACE, "skills": "load no skill"}


class Fault(NamedTuple):
    """A problem, and what one agent does about it.

    An agent that only falls back on another's files is named where the file `is_plainly_wrong`.
    Otherwise the problem counts only if it harms a target. If the agent `copes`, it is a warning.
    """

    problem: Problem
    reader: Package | Marketplace
    how: str
    is_plainly_wrong: bool = False
    copes: bool = False
    skill: Skill | None = None


def at_key(record: ManifestRecord, keys: tuple[Key, ...], message: str, fix: str) -> Problem:
    """A problem of the value at `keys` of a file. `message` continues a sentence that names it.

    Its subject has the entry's name and no index, so that it survives a new entry above.
    """
    owner = [str(record.data.get("name"))] if record.keys else []
    subject = ".".join([*owner, *(key for key in keys[len(record.keys) :] if isinstance(key, str))])
    at = record.document.span(keys)
    return Problem(f"{json_path(keys)} {message}", fix, at, subject=subject, path=record.path)


def merged(faults: Iterable[Fault]) -> CatalogProblems:
    """One problem for the faults that share a place and a message, with every agent's effect."""
    groups: dict[object, list[Fault]] = {}
    for fault in faults:
        problem = fault.problem
        groups.setdefault((problem.path, problem.at, problem.message, fault.skill), []).append(
            fault
        )
    for group in groups.values():
        counted = [fault for fault in group if fault.reader.is_target or fault.is_plainly_wrong]
        if not counted:
            continue
        agents: dict[tuple[str, bool], set[str]] = {}
        for fault in counted:
            agents.setdefault((fault.how, fault.copes), set()).add(fault.reader.loader.agent)
        effects = tuple(
            Effect("shadowed" if copes else "lost", frozenset(ids), how)
            for (how, copes), ids in agents.items()
        )
        targets = frozenset(f.reader.loader.agent for f in counted if f.reader.is_target)
        yield counted[0].skill, counted[0].problem._replace(effects=effects, targets=targets)
