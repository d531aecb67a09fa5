"""Skills that name a sibling which is not there.

A name that no skill has may be a stale one, or somebody else's skill, a command of the agent, a
package or a URL's path. The weaker the form of a mention, the more must tie it to the repository.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from skill_evals.catalog.skill import SKILL_FILE, Skill
from skill_evals.catalog.tree import walk
from skill_evals.lint.context import Context
from skill_evals.lint.prose import BodyMatch
from skill_evals.lint.reading import is_entered
from skill_evals.lint.rule import Problem, example, rule
from skill_evals.lint.rules.bundled.pages import pages
from skill_evals.lint.rules.siblings import cues
from skill_evals.lint.rules.siblings.mentions import NameUse, mentions_in
from skill_evals.lint.rules.siblings.names import RepositoryNames, names_of, repository_names
from skill_evals.model.findings import severities
from skill_evals.model.skill_names import UNKNOWN_IN_TEXT
from skill_evals.util.regex import lazy
from skill_evals.util.text import code, nearest

_LIST_START = lazy(r"\n[ \t]*(?:[-*+|]|\d+\.) ")
_SENTENCE_END = lazy(r"\.\s")
_INITIALS = 3  # letters
_LEAD_IN = 400
_NEAR = 120  # characters of the line on either side
_SET_OFF = ("`", "*")
_MAX_NAMES = 500
_MAX_FINDINGS = 50
_MAX_PLACES = 20
_MAX_SUGGESTED_FROM = 300


@rule(
    "skill-unknown",
    severities("warning"),
    column="body",
    bad="(a skill of the plugin `forms` that says to invoke `forms:pdf-sign`, which is not there)",
    good=example(),
)
def skill_unknown(skill: Skill, context: Context) -> Iterator[Problem]:
    """A skill names a sibling that is not there, as it does after a rename.

    The agent is sent to a skill that it cannot find, so the hand-off never happens. The forms are
    `plugin:name`, `Skill(name)`, `/name`, "the `name` skill", "for X, see name",
    `../name/SKILL.md` and a list of skills. In the pages that a skill leads to, only the first
    counts. Commands and sub-agents count as siblings.

    A name may be somebody else's skill, so it is reported only where something ties it to the
    repository: the prefix of one of its plugins, a sibling of nearly that name, the siblings'
    common first word, or siblings that are named beside it. A line that says where the skill comes
    from, or "if installed", is left alone, and so are examples and agents' built-in names.
    """
    yield from _SkillText(skill, context).problems()
    plugin = context.placement(skill).plugin
    for page in pages(skill) if plugin else ():
        if plugin and f"{plugin.name}:" in page.source.text:
            for problem in _SkillText(page, context, qualified_only=True).problems():
                yield problem._replace(path=page.path)


def unknown_name(name: str, plugin: str, names: RepositoryNames, loss: str) -> tuple[str, str]:
    """The message and the fix for a name that is not there."""
    if plugin:
        message = f"the plugin {code(plugin)} has nothing called {code(name)}"
        known = names.in_plugin(plugin)
        otherwise = "Use the name that it has now, or remove the reference."
    else:
        skills = "installed skill" if names.are_installed else "skill of this repository"
        message = f"no {skills} is called {code(name)}"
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
    """The mentions of one skill, and the judgement of each.

    The names of the whole repository cost a search, so a mention's own line is looked at first.
    """

    def __init__(self, skill: Skill, context: Context, qualified_only: bool = False) -> None:
        self._skill = skill
        self._context = context
        self._names = repository_names(context)
        self._mentions = mentions_in(skill.source.text, skill.name)
        if qualified_only:
            self._mentions = [mention for mention in self._mentions if mention.plugin]
        self._own = names_of(skill)

    def problems(self) -> Iterator[Problem]:
        """One for each name that is not there, at its first mention in the surest form."""
        stale: dict[str, NameUse] = {}
        places: dict[str, list[tuple[NameUse, BodyMatch]]] = defaultdict(list)
        for mention in self._mentions:
            if self._is_neighbour(mention.name) and not mention.plugin:
                continue
            place = BodyMatch(self._skill, mention.start, mention.end)
            if len(places[mention.written]) == _MAX_PLACES:
                continue
            places[mention.written].append((mention, place))
            if len(places) > _MAX_NAMES or len(stale) == _MAX_FINDINGS:
                break
            if mention.name in stale or not self._looks_like_skill(mention, place):
                continue
            if self._is_stale(mention, place) and not self._is_sample_code(mention, place):
                stale[mention.name] = mention
        for mention in stale.values():
            excuses = (self._is_elsewhere(*each) for each in places[mention.written])
            if any(excuses) or (not mention.plugin and mention.name in self._file_names):
                continue
            message, fix = unknown_name(mention.name, mention.plugin, self._names, UNKNOWN_IN_TEXT)
            at = self._skill.source.span(mention.end - len(mention.written), mention.end)
            yield Problem(message, fix, at, subject=mention.name)

    def _is_neighbour(self, name: str) -> bool:
        skill = self._skill
        parent = os.path.dirname(skill.folder)
        if skill.is_repository or name not in self._context.listing(skill, parent):
            return False
        return SKILL_FILE in self._context.listing(skill, os.path.join(parent, name))

    def _looks_like_skill(self, mention: NameUse, place: BodyMatch) -> bool:
        """Whether the line uses the name as that of a real skill."""
        if mention.plugin:
            is_skill = self._looks_qualified(mention, place)
        elif mention.form == "named":
            is_skill = place.before.endswith(_SET_OFF) or bool(cues.CALL_VERB.search(place.before))
        elif mention.form == "command":
            is_skill = _looks_like_command(place)
        elif mention.form == "redirect":
            is_skill = bool(
                cues.ENDS_CLAUSE.match(place.after) or cues.HAND_OFF.search(place.before)
            )
            if is_skill and not self._in_description(mention) and cues.USE.search(place.before):
                is_skill = "redirect" in self._beside_neighbours  # one uses packages too
        elif mention.form == "path":  # the rules on links have the others
            is_skill = place.before.endswith(("`../", " ../"))
        elif mention.form == "series":
            is_skill = "-" in mention.name and mention.group in self._beside_neighbours
        elif mention.form == "house":
            is_skill = "house" in self._beside_neighbours or bool(
                cues.RUN_VERB.search(place.before)
            )
        else:
            is_skill = True
        if not is_skill or cues.PLACEHOLDER.search(mention.name):
            return False
        # An example with a plugin's own name is as stale as an instruction.
        return bool(mention.plugin) or not cues.INSTANCE.search(place.before)

    def _looks_qualified(self, mention: NameUse, place: BodyMatch) -> bool:
        """Whether it is no script such as `test:unit`, nor a tool of a server with that name."""
        before = place.before.removesuffix(f"{mention.plugin}:")
        if mention.form == "call" or before.endswith("/") or cues.AS_COMMAND.match(place.after):
            return True
        if cues.TASK_RUNNER.search(before) or cues.AS_TOOL.match(place.after):
            return False
        return "-" in mention.written or before == "agent: " or bool(cues.CALL_VERB.search(before))

    def _is_stale(self, mention: NameUse, place: BodyMatch) -> bool:
        """Whether the name is not there, and something shows that it is meant for a sibling."""
        names = self._names
        name = mention.name
        if mention.plugin:
            return names.lacks(mention.plugin, name)
        if names.is_known(name) or names.skills <= self._own:
            return False
        if mention.form == "path":
            return True
        if mention.form == "redirect":
            return self._is_stale_redirect(mention, place)
        if mention.form == "house":
            # A longer prefix is often a product's, whose packages and programs have it too.
            if name.index("-") > _INITIALS:
                has_cue = names.kin(name) or cues.CALL_VERB.search(place.before)
                is_meant = bool(has_cue) and self._has_company(mention, times=3)
            else:
                is_meant = bool(cues.RUN_VERB.search(place.before)) or self._has_company(mention)
            return names.has_house_prefix(name) and is_meant
        if mention.form == "series":  # which has no heading to say that it is of skills
            is_tied = names.is_tied(name) or names.has_family_prefix(name)
            return self._has_company(mention, times=1 if is_tied else 2)
        if mention.form == "call" or names.is_tied(name) or self._has_company(mention):
            return True
        return mention.form != "item" and bool(set(names.sharing_a_word(name)) - self._own)

    def _is_stale_redirect(self, mention: NameUse, place: BodyMatch) -> bool:
        names = self._names
        kind = cues.KIND_OF_SKILL.match(place.after)
        if kind and names.is_skill(f"{kind[1]}-{mention.name}"):
            return False  # "the `naming` principle skill" is `principle-naming`
        if cues.HAND_OFF.search(place.before) and names.is_tied(mention.name):
            return True
        if cues.FOR_X_SEE.search(place.before) and cues.ENDS_SENTENCE.match(place.after):
            return True
        if self._in_description(mention):
            is_turned_away = cues.NOT_FOR.search(place.before) or cues.INSTEAD.match(place.after)
            return bool(is_turned_away) or names.is_tied(mention.name) or self._has_company(mention)
        if cues.USE.search(place.before):
            return names.is_tied(mention.name) and self._has_company(mention)
        return names.kin(mention.name) is not None or self._has_company(mention)

    def _has_company(self, mention: NameUse, times: int = 1) -> bool:
        """Whether its list, or else its form in this skill, has as many siblings as strangers."""
        return self._tally[mention.company, True] >= times * self._tally[mention.company, False]

    @cached_property
    def _tally(self) -> Counter[tuple[int | str, bool]]:
        names = self._names
        members = {(m.company, m.name) for m in self._mentions if m.name not in self._own}
        return Counter(
            (company, names.is_skill(name))
            for company, name in members
            if names.is_skill(name) or not names.is_known(name)
        )

    @cached_property
    def _beside_neighbours(self) -> set[int | str]:
        others = (mention for mention in self._mentions if mention.name not in self._own)
        return {mention.company for mention in others if self._is_neighbour(mention.name)}

    def _is_sample_code(self, mention: NameUse, place: BodyMatch) -> bool:
        """Whether it is in a code block, and could there be something other than a plugin's."""
        is_called = mention.form == "call" or place.before.endswith(f"/{mention.plugin}:")
        is_own = mention.plugin in map(str.lower, self._context.catalog.groups(self._skill))
        if "-" in mention.plugin or (is_own and is_called):
            return False
        return place.start >= self._skill.frontmatter.body and place.example is not None

    def _in_description(self, mention: NameUse) -> bool:
        nodes = (self._skill.fields.get(key) for key in ("description", "when_to_use"))
        return any(node and node.start <= mention.start < node.end for node in nodes)

    def _is_elsewhere(self, mention: NameUse, place: BodyMatch) -> bool:
        """Whether the author shows that they know the name not to be in the repository."""
        before, after = place.before[-_NEAR:], place.after[:_NEAR]
        if self._in_description(mention):  # which is one line, about many things
            before, after = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
        if mention.plugin:
            return bool(cues.GONE.search(f"{before} {after}"))
        if cues.OWNED.search(before) or cues.FROM_OWNER.match(after):
            return True
        if mention.form == "item" and cues.ELSEWHERE.search(self._lead_in(mention)):
            return True
        heading = self._skill.heading_above(mention.start)
        return bool(
            cues.ELSEWHERE.search(f"{before} {after}") or cues.FOREIGN_HEADING.search(heading)
        )

    def _lead_in(self, item: NameUse) -> str:
        """The heading of an item's list, and the text between the two."""
        start = item.group or 0
        return _LIST_START.split(self._skill.source.text[start : start + _LEAD_IN], 1)[0]

    @cached_property
    def _file_names(self) -> set[str]:
        folders = walk(self._skill.tree, self._skill.folder, is_entered)
        return {name.partition(".")[0].lower() for _, entries in folders for name in entries}


def _looks_like_command(place: BodyMatch) -> bool:
    """Whether a `/name` is to be typed, and is not the path of a URL or a file."""
    if cues.RUN_VERB.search(place.before) or cues.AS_COMMAND.match(place.after):
        return True
    around = f"{place.before[-_NEAR:]} {place.after[:_NEAR]}"
    return bool(cues.CALL_VERB.search(place.before)) and not cues.ABOUT_URLS.search(around)
