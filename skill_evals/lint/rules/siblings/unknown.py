"""Skills that name a sibling which is not there.

A name that no skill has may be a stale one, or somebody else's skill, a command of the agent, a
package or a URL's path. The weaker the form of a mention, the more must tie it to the repository.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from skill_evals.catalog.exclusions import NEVER_ENTERED
from skill_evals.catalog.skill import Skill
from skill_evals.catalog.tree import walk
from skill_evals.lint.context import Context
from skill_evals.lint.prose import BodyMatch
from skill_evals.lint.rule import Problem, catalog_rule, example
from skill_evals.lint.rules.siblings.mentions import Mention, mentions_in
from skill_evals.lint.rules.siblings.names import RepositoryNames, names_of, repository_names
from skill_evals.model.findings import severities
from skill_evals.model.skill_names import UNKNOWN_IN_TEXT
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, nearest

PLACEHOLDER = lazy(
    r"(?:^|-)(?:foo|bar|baz|xx+|my|your|some|other|another|example|name|[xyn])(?:-|$)"
    r"|^(?:skill|command|agent|sub-?agent|sub-skill|plugin|slug)s?(?:-[a-c1-3])?$"
)
# Words by which an author says that the name is not, or no longer, one of the repository's.
FORMER = (
    r"formerly|previously|\brenamed|\breplace[sd]\b|supersede|deprecated|retired|\blegacy\b"
    r"|no longer|merged in|absorb|\bold name|used to be|\balias"
)
_GONE = lazy(
    rf"(?i){FORMER}|does(?: not|n't) exist|no such|there is no|pretend"
    r"|\bplanned|not yet|coming soon"
)
_ELSEWHERE = lazy(
    rf"{_GONE.pattern}|\b(?:if|when|where|unless)\b[^.]{{0,60}}\b(?:available|installed|present|exists?"
    r"|enabled|you have)\b|built-?in|\bbundled|third.party|\bexternal|\bupstream"
    r"|\boptional|\bofficial\b|separately|\binstall|\bmarketplace|\bfuture\b|(?-i:\b[A-Z]\w+ repo\b)"
    r"|\b(?:from|in|of|by) (?:the |an? )?\S+(?: \S+)? (?:plugin|repo|repository|pack|extension)\b"
    r"|\b(?:another|other|separate|different) (?:plugin|repo)|\b(?:personal|global|user.level) skill"
    r"|https?://|~/\."
)
_FOREIGN_HEADING = lazy(
    r"(?i)external|upstream|optional|third.party|built-?in|(?<!this )plugin|migrat|deprecated"
)
_LIST_START = lazy(r"\n[ \t]*(?:[-*+|]|\d+\.) ")
_LEAD_IN = 400
_SENTENCE_END = lazy(r"\.\s")
_OWNED = lazy(r"(?:\b[A-Z]\w+['’]s |\w/)[`*/]{0,3}$")
_FROM_OWNER = lazy(r"[`*]{0,3}(?: skill)? \(?(?:from|by) (?:[A-Z@\[]|`?[\w-]+/)")
_INSTANCE = lazy(
    r"(?i)(?:\be\.g\.|\bexamples?\b|such as|\blike\b|\bsay\b|\bnamed\b|\bcalled\b|[❌✗])[^.]{0,80}$"
    r"|\b(?:an?|new|each|any|every)(?: skill)? [`*]{0,3}$"
)
_CALL_VERB = lazy(
    r"(?i)\b(?:(?:re-?)?run(?:s|ning)?|invok\w+|use|using|try|type|see|suggest|recommend|load"
    r"|call|(?:off|over|route|delegate|defer) to)(?: the)?:? [`*\"]{0,3}[/$]?$"
)
_AS_COMMAND = lazy(r"[`*]{0,3} (?:skill|slash command|command)\b")
_ABOUT_URLS = lazy(
    r"(?i)\b(?:endpoints?|urls?|routes?|paths?|pages?|api|https?|get|post|put|delete|curl|folder"
    r"|directory|flag|switch|redirects?|navigate|mount)\b"
)
_TASK_RUNNER = lazy(r"\b(?:p?npm|npx|yarn|bun|make|just|task|mise|rake|mvn|gradlew?|nx|artisan) ")
_AS_TOOL = lazy(r"[`*]{0,3} (?:MCP|tool|script|label|tag|scope|event)")
_USE = lazy(r"(?i)\buse:?\s+(?:the\s+)?[`*]{0,3}$")
_FOR_X_SEE = lazy(
    r"(?i)\bfor (?!(?:the )?(?:more|details|full|an? example|examples))[^.]{2,120}"
    r"\bsee (?:the )?[`*]{0,3}$"
)
_NOT_FOR = lazy(
    r"(?i)(?:\bnot (?:use )?for\b[^.]*|\bfor [^.]*, |\()(?:use|see) (?:the )?[`*]{0,3}$"
)
_KIND_OF_SKILL = lazy(r"[`*]{0,3} (\w+) skill")
_INSTEAD = lazy(r"[`*]{0,3}(?: skill)? instead\b")
_ENDS_SENTENCE = lazy(r"[`*]{0,3}(?:[.;)\"']| skill| instead|\s*$)")
_ENDS_CLAUSE = lazy(
    r"[`*]{0,3}(?:[.,;)\"']| instead| for | or | and |(?: \w+)? skill| when| \(|\s*$)"
)
_SET_OFF = ("`", "*")
_MAX_PLACES = 20
_MAX_SUGGESTED_FROM = 300


@catalog_rule(
    "skill-unknown",
    severities("warning"),
    column="body",
    bad="(a skill of the plugin `forms` that says to invoke `forms:pdf-sign`, which is not there)",
    good=example(),
)
def skill_unknown(context: Context) -> Iterator[tuple[Skill | None, Problem]]:
    """A skill names a sibling that is not there, as it does after a rename.

    The agent is sent to a skill that it cannot find, so the hand-off never happens. The forms are
    `plugin:name`, `Skill(name)`, `/name`, "the `name` skill", "for X, see name" and a list of
    skills. Commands and sub-agents count as siblings.

    A name may be somebody else's skill, so it is reported only where something ties it to the
    repository: the prefix of one of its plugins, a sibling of nearly that name, the siblings'
    common first word, or siblings that are named beside it. A line that says where the skill comes
    from, or "if installed", is left alone, and so are examples and agents' built-in names.
    """
    names = repository_names(context)
    for skill in context.catalog.skills:
        if not skill.problem:
            yield from ((skill, problem) for problem in _SkillText(skill, names).problems())


def unknown_name(name: str, plugin: str, names: RepositoryNames, loss: str) -> tuple[str, str]:
    """The message and the fix for a name that is not there."""
    if plugin:
        message = f"the plugin {code(plugin)} has nothing called {code(name)}"
        known = names.in_plugin(plugin)
        otherwise = "Use the name that it has now, or remove the reference."
    else:
        message = f"no skill of this repository is called {code(name)}"
        known = names.skills
        otherwise = "Use the name that it has now, say where it comes from, or remove it."
    meant = names.kin(name)
    if plugin and names.is_skill(name):
        otherwise = "The skill is elsewhere in the repository: correct the prefix."
        meant = None
    elif meant not in known:
        alike = set(names.sharing_a_word(name)) & known
        near = nearest(name, known, 0.8) if len(known) <= _MAX_SUGGESTED_FROM else None
        meant = near or (alike.pop() if len(alike) == 1 else None)
    prefix = f"{plugin}:" if plugin else ""
    return f"{message}, so {loss}", f"Did you mean {code(prefix + meant)}?" if meant else otherwise


class _SkillText:
    """The mentions of one skill, and the judgement of each."""

    def __init__(self, skill: Skill, names: RepositoryNames) -> None:
        self._skill = skill
        self._names = names
        self._text = skill.source.text
        self._mentions = mentions_in(self._text)
        self._own = names_of(skill)

    def problems(self) -> Iterator[Problem]:
        """One for each name that is not there, at its first mention in the surest form."""
        stale: dict[str, Mention] = {}
        places = defaultdict(list)
        for mention in self._mentions:
            if not self._is_missing(mention):
                continue
            place = BodyMatch(self._skill, mention.start, mention.end)
            places[mention.written].append((mention, place))
            if mention.written in stale or not self._is_about_sibling(mention, place):
                continue
            if not self._is_example(mention, place):
                stale[mention.written] = mention
        reported = set()
        for written, mention in stale.items():
            if mention.name in reported or self._is_its_own(mention):
                continue
            if any(self._is_elsewhere(*each) for each in places[written][:_MAX_PLACES]):
                continue
            reported.add(mention.name)
            message, fix = unknown_name(mention.name, mention.plugin, self._names, UNKNOWN_IN_TEXT)
            at = self._skill.source.span(mention.end - len(written), mention.end)
            yield Problem(message, fix, at, subject=mention.name)

    def _is_missing(self, mention: Mention) -> bool:
        names = self._names
        if mention.plugin:
            plugin = mention.plugin
            return plugin in names.plugins and mention.name not in names.in_plugin(plugin)
        is_weak = mention.form == "series" and "-" not in mention.name
        return not is_weak and not names.is_known(mention.name)

    def _is_about_sibling(self, mention: Mention, place: BodyMatch) -> bool:
        """Whether the form and what stands around it show that the name is meant for a sibling."""
        if mention.plugin:
            return self._is_plugins_name(mention, place)
        if self._names.skills <= self._own:
            return False
        if mention.form == "call":
            return True
        if mention.form in ("item", "series"):
            return self._is_among_siblings(mention)
        if mention.form == "redirect":
            return self._is_redirect(mention, place)
        is_called = _CALL_VERB.search(place.before)
        if mention.form == "named":
            is_skill = is_called or place.before.endswith(_SET_OFF)
        else:
            is_path = _ABOUT_URLS.search(f"{place.before[-60:]} {place.after[:60]}")
            is_skill = (is_called or _AS_COMMAND.match(place.after)) and not is_path
        if not is_skill:
            return False
        alike = set(self._names.sharing_a_word(mention.name)) - self._own
        return bool(alike) or self._names.is_tied(mention.name) or self._has_company(mention)

    def _is_plugins_name(self, mention: Mention, place: BodyMatch) -> bool:
        """Whether it is no script such as `test:unit`, nor a tool of a server with that name."""
        before = place.before.removesuffix(f"{mention.plugin}:")
        if mention.form == "call" or before.endswith("/") or _AS_COMMAND.match(place.after):
            return True
        if _TASK_RUNNER.search(before) or _AS_TOOL.match(place.after):
            return False
        if self._in_block(place):
            return "-" in mention.plugin
        return "-" in mention.written or bool(_CALL_VERB.search(before))

    def _is_redirect(self, mention: Mention, place: BodyMatch) -> bool:
        if not _ENDS_CLAUSE.match(place.after):
            return False
        kind = _KIND_OF_SKILL.match(place.after)
        if kind and self._names.is_skill(f"{kind[1]}-{mention.name}"):
            return False  # "the `naming` principle skill" is `principle-naming`
        if _FOR_X_SEE.search(place.before) and _ENDS_SENTENCE.match(place.after):
            return True
        is_tied = self._names.is_tied(mention.name)
        if self._is_in_description(mention):
            is_turned_away = _NOT_FOR.search(place.before) or _INSTEAD.match(place.after)
            return is_tied or self._has_company(mention) or bool(is_turned_away)
        if _USE.search(place.before):  # as one does a package or a program
            return is_tied and self._has_company(mention)
        return self._names.kin(mention.name) is not None or self._has_company(mention)

    def _is_among_siblings(self, mention: Mention) -> bool:
        siblings = self._company[mention.group, True]
        strangers = self._company[mention.group, False]
        if mention.form == "item":
            return siblings >= strangers or self._names.is_tied(mention.name)
        if siblings < strangers:  # a series has no heading to say that it is of skills
            return False
        is_tied = self._names.is_tied(mention.name) or self._names.has_family_prefix(mention.name)
        return is_tied or siblings >= 2 * strangers

    def _has_company(self, mention: Mention) -> bool:
        """Whether most names that the skill gives in this form are those of siblings."""
        return self._company[mention.form, True] >= self._company[mention.form, False]

    @cached_property
    def _company(self) -> Counter[tuple[int | str, bool]]:
        """For each list, or else each form, how many names are siblings and how many unknown."""
        members = {
            (m.form if m.group is None else m.group, m.name)
            for m in self._mentions
            if m.name not in self._own
        }
        names = self._names
        return Counter(
            (company, names.is_skill(name))
            for company, name in members
            if names.is_skill(name) or not names.is_known(name)
        )

    def _in_block(self, place: BodyMatch) -> bool:
        return place.start >= self._skill.frontmatter.body and place.example is not None

    def _is_in_description(self, mention: Mention) -> bool:
        nodes = (self._skill.fields.get(key) for key in ("description", "when_to_use"))
        return any(node and node.start <= mention.start < node.end for node in nodes)

    def _is_example(self, mention: Mention, place: BodyMatch) -> bool:
        if PLACEHOLDER.search(mention.name):
            return True
        if mention.plugin:  # an example with the plugin's own name is as stale as an instruction
            return False
        return self._in_block(place) or bool(_INSTANCE.search(place.before))

    def _is_elsewhere(self, mention: Mention, place: BodyMatch) -> bool:
        around = f"{place.before[-150:]} {place.after[:150]}"
        if mention.plugin:
            return bool(_GONE.search(around))
        if _OWNED.search(place.before) or _FROM_OWNER.match(place.after):
            return True
        if self._is_in_description(mention):  # which is one line, about many things
            before = _SENTENCE_END.split(place.before)[-1]
            return bool(_ELSEWHERE.search(f"{before} {_SENTENCE_END.split(place.after)[0]}"))
        if mention.form == "item" and _ELSEWHERE.search(self._lead_in(mention)):
            return True
        heading = self._skill.heading_above(mention.start)
        return bool(_ELSEWHERE.search(around) or _FOREIGN_HEADING.search(heading))

    def _lead_in(self, item: Mention) -> str:
        """The heading of an item's list, and the text between the two."""
        start = item.group or 0
        return _LIST_START.split(self._text[start : start + _LEAD_IN], 1)[0]

    def _is_its_own(self, mention: Mention) -> bool:
        """Whether the name is that of a file or a folder of the skill."""
        return not mention.plugin and mention.name in self._file_names

    @cached_property
    def _file_names(self) -> set[str]:
        def enters(folder: str) -> bool:
            return os.path.basename(folder) not in NEVER_ENTERED

        folders = walk(self._skill.tree, self._skill.folder, enters)
        return {name.partition(".")[0].lower() for _, entries in folders for name in entries}
