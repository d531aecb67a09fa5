"""What a model is asked about a prompt, and how long its answer holds.

The leading candidates are the scorer's first three that have at least a third of the best score. An
answer is tied to the skills that a case expects too, or fixing one of those would never refresh a
wrong answer.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from skill_evals.catalog.listing import Listing, listing
from skill_evals.model.agents import AGENTS
from skill_evals.routing.answers.file import StoredAnswer
from skill_evals.routing.catalog import RoutingCatalog
from skill_evals.routing.scorer.model import Pool, Ranking

# The leading candidates: the first few, if they have this share of the best score.
LEADING = 3
LEADING_SHARE = 1 / 3


class Question(NamedTuple):
    """A prompt among the entries of `pool`. `intended` are those that it is meant to test."""

    prompt: str
    pool: Pool
    ranking: Ranking
    intended: tuple[int, ...]

    @property
    def leading(self) -> list[int]:
        """The entries that compete for the prompt."""
        ranking = self.ranking
        floor = ranking.score(ranking.winner) * LEADING_SHARE
        return [entry for entry in ranking.top[:LEADING] if ranking.score(entry) >= floor]


def short_digest(data: object) -> str:
    """A digest that is stored, and so must never change with the release or the platform."""
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:10]


class AnsweredCatalog:
    """A routing catalog, with the stored answers that may apply to it."""

    def __init__(self, catalog: RoutingCatalog, answers: Iterable[StoredAnswer]) -> None:
        self.catalog = catalog
        self._by_prompt: dict[str, list[StoredAnswer]] = defaultdict(list)
        for answer in answers:
            self._by_prompt[one_line(answer.prompt)].append(answer)
        self._listing_digests: dict[Pool, str] = {}
        self._digests: dict[int, frozenset[str]] = {}

    @cached_property
    def by_label(self) -> Mapping[str, int]:
        """Each entry, by the name that reports and stored answers give it."""
        return {entry.label: at for at, entry in enumerate(self.catalog.entries)}

    def shown(self, pool: Pool) -> dict[str, int]:
        """The entries that the model is shown, by the name that it sees."""
        entries = (at for at in range(len(self._lines)) if self._is_shown(at, pool))
        names = {at: self._shown_name(at) for at in entries}
        uses = Counter(name.lower() for name in names.values())
        return {
            name if uses[name.lower()] == 1 else self.catalog.entries[at].label: at
            for at, name in names.items()
        }

    def descriptions(self, pool: Pool) -> dict[str, str]:
        """The listing: each description as the agent shows it, by name."""
        return {name: self._lines[at].description for name, at in self.shown(pool).items()}

    def listing_digest(self, pool: Pool) -> str:
        """What two listings share if they read the same."""
        if pool not in self._listing_digests:
            digests = [_digest(self._lines[at]) for at in self.shown(pool).values()]
            self._listing_digests[pool] = short_digest(digests)
        return self._listing_digests[pool]

    def can_ask(self, question: Question) -> bool:
        """Whether a model has the choice. It has none if the user calls a skill that is hidden."""
        winner = question.ranking.winner
        if winner is None:
            return any(self._is_shown(at, question.pool) for at in range(len(self._lines)))
        return self._is_shown(winner, question.pool)

    def answer(self, questions: Sequence[Question], chosen: int | None, model: str) -> StoredAnswer:
        """A model's choice, tied to all that it rests on. The questions make one request."""
        pool = questions[0].pool
        tied = {at for q in questions for at in (*q.leading, *q.intended, chosen) if at is not None}
        trailing = {at for question in questions for at in question.ranking.top} - tied
        return StoredAnswer(
            prompt=questions[0].prompt,
            skill=self.catalog.label(chosen),
            model=model,
            tied_to={
                self.catalog.entries[at].label: _digest(self._lines[at])
                for at in tied
                if self._is_shown(at, pool)
            },
            trailing=tuple(sorted(_digest(self._lines[at]) for at in trailing)),
            listing=self.listing_digest(pool),
        )

    def stored(self, prompt: str) -> Sequence[StoredAnswer]:
        """Every answer to a prompt, fresh or stale."""
        return self._by_prompt.get(one_line(prompt), ())

    def fresh(self, question: Question) -> list[StoredAnswer]:
        """The answers that still hold."""
        stored = self.stored(question.prompt)
        return [a for a in stored if self.can_ask(question) and self._is_fresh(a, question)]

    def verdict(self, question: Question) -> StoredAnswer | None:
        """The answer that counts: the latest. Of two branches' that disagree, neither does."""
        fresh = self.fresh(question)
        revision = max((answer.revision for answer in fresh), default=0)
        latest = [answer for answer in fresh if answer.revision == revision]
        latest = [a for a in latest if a.listing == self.listing_digest(question.pool)] or latest
        if len({answer.skill for answer in latest}) != 1:
            return None
        return min(latest, key=StoredAnswer.line)

    def _is_fresh(self, answer: StoredAnswer, question: Question) -> bool:
        pool = question.pool
        for label, digest in answer.tied_to.items():
            at = self.by_label.get(label)
            if at is None or not self._is_shown(at, pool) or digest not in self._digests_of(at):
                return False
        if answer.listing == self.listing_digest(pool):
            return True
        # An edit elsewhere shifts every score a little, so a trailing candidate may come to lead.
        seen = {*answer.tied_to.values(), *answer.trailing}
        return all(
            not seen.isdisjoint(self._digests_of(at))
            for at in (*question.leading, *question.intended)
            if self._is_shown(at, pool)
        )

    def _shown_name(self, entry: int) -> str:
        catalog = self.catalog
        name = one_line(self._lines[entry].name)
        has_prefixes = catalog.agent and AGENTS[catalog.agent].prefixes_plugins
        is_bare = has_prefixes and not catalog.catalog.lineups  # installed ones have theirs
        plugin = catalog.catalog.plugin(catalog.skill(entry)) if is_bare else None
        return f"{plugin.name}:{name}" if plugin else name

    def _is_shown(self, entry: int, pool: Pool) -> bool:
        return self._lines[entry].visible and (pool is None or entry in pool)

    @cached_property
    def _lines(self) -> list[Listing]:
        catalog = self.catalog
        return [catalog.listing(catalog.skill(at)) for at in range(len(catalog.entries))]

    def _digests_of(self, entry: int) -> frozenset[str]:
        """Those of an entry's line. A catalog that is for no agent takes any agent's line too."""
        if entry not in self._digests:
            agents = () if self.catalog.agent else AGENTS.values()
            others = (listing(self.catalog.skill(entry), agent) for agent in agents)
            self._digests[entry] = frozenset(map(_digest, {self._lines[entry], *others}))
        return self._digests[entry]


def _digest(line: Listing) -> str:
    return short_digest([line.name, one_line(line.description)])


def one_line(text: str) -> str:
    """A text less its layout, which no answer is tied to."""
    return " ".join(text.split())
