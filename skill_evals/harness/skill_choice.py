"""Asking a model which skill it would load, for agents that cannot be seen loading one."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from skill_evals.harness.errors import AgentError
from skill_evals.util.regex import lazy
from skill_evals.util.text import code

_REMEDY = "It must answer with one skill's name, or NONE."
_MARKS = "`*\"'\u2018\u2019\u201c\u201d"
_VERBS = r"(?:load|use|pick|choose|select|recommend|go with)"

_WORD = lazy(r"\w+(?:[-:./]\w+)*")
_SENTENCE_END = lazy(r"(?<=[.!])\s|\n")
_CHOOSES = lazy(rf"(?i)\bI(?: would| will|'d|'ll)? {_VERBS}\b")
_DENIAL = lazy(r"(?i)\b(?:not|no|never|cannot)\b|n['\u2019]t\b")
_NO_SKILL = lazy(r"(?i)\bno (?:\w{1,12} )?skills? (?:fits?|appl(?:y|ies)|match(?:es)?)\b")
_CALLED_A_SKILL = lazy(rf"[{_MARKS}](\w[\w :-]{{0,80}})[{_MARKS}]{{1,2}} skill\b")
_BEFORE_A_NAME = lazy(rf"(?i)(?:[{_MARKS}$/]|(?:\b{_VERBS}|\bskill|\bis|\bbe|:) (?:the )?)\Z")
_AFTER_A_NAME = lazy(r"(?i) (?:skill|fits|is the|would)\b|,? (?:because|since)\b| [-(]|: ")


def question(skills: Mapping[str, str], prompt: str) -> str:
    """The prompt that asks for the choice. `skills` has each description by its skill's name."""
    listing = "\n".join(f"- {name}: {' '.join(text.split())}" for name, text in skills.items())
    return (
        f"You are a coding agent, and can load one of these skills:\n\n{listing}\n\n"
        f"A user sends this message:\n\n{json.dumps(prompt, ensure_ascii=False)}\n\n"
        "Do not act on it. Which skill would you load for it? "
        "Reply with that skill's name and nothing else, or with NONE if no skill fits."
    )


def chosen(reply: str, names: Collection[str], prompt: str = "") -> str | None:
    """The skill that a reply names, or None for none. A reply that could mean two is an error.

    Small models answer in sentences, respell names, invent them, and repeat the user's `prompt`.
    """
    options = _options(names)
    text = reply.rpartition("</think>")[2].strip()
    text = "" if text.startswith("<think>") else text
    lines = [line.strip(f"{_MARKS} \t.$/-") for line in text.splitlines()]
    for line in (*lines[:1], *lines[-1:]):
        if line in names or line == "NONE":
            return line if line in names else None
        if _spelling(line) in options:
            return options[_spelling(line)]
    if len(prompt.split()) > 1:
        text = re.sub(re.escape(prompt.strip(" .?!")), "", text, flags=re.IGNORECASE)
    opening = _SENTENCE_END.split(text, maxsplit=1)[0]
    for passage in (opening, text) if _CHOOSES.search(opening) else (text,):
        found = _mentions(passage, options)
        if found == {None} or (len(found) == 1 and not _DENIAL.search(passage)):
            if (name := found.pop()) is None or name in names:
                return name
            message = f"asked which skill it would load, the agent chose {code(name)}"
            raise AgentError("protocol", f"{message}, which is not listed", _REMEDY)
    message = f"asked which skill it would load, the agent said {code(reply, 120)}"
    raise AgentError("protocol", message, _REMEDY)


def _spelling(name: str) -> str:
    """What `Speech Engine`, `speech_engine` and `speech-engine` share."""
    return "-".join(name.lower().replace("_", " ").split())


def _options(names: Collection[str]) -> dict[str, str | None]:
    """What each spelling means. A plugin's prefix may be left out where that leaves no doubt."""
    meanings = defaultdict(set)
    for name in names:
        meanings[_spelling(name.rpartition(":")[2])].add(name)
    whole = defaultdict(set)
    for name in names:
        whole[_spelling(name)].add(name)
    plain = {key: min(meant) for key, meant in (meanings | whole).items() if len(meant) == 1}
    return {"none": None, **plain}


def _mentions(passage: str, options: Mapping[str, str | None]) -> set[str | None]:
    """What a passage offers as a choice: names, None, and whatever else it calls a skill.

    A name of one word may be only that word, so it counts where it is marked or is chosen.
    """
    found: set[str | None] = {None} if _NO_SKILL.search(passage) else set()
    for match in _CALLED_A_SKILL.finditer(passage):
        found.add(options.get(_spelling(match[1]), match[1]))
    in_passing: set[str | None] = set()
    for match in _WORD.finditer(passage):
        keys = _spelling(match[0]), _spelling(match[0].rpartition(":")[2])
        key = next(filter(options.__contains__, keys), None)
        if key is None:
            continue
        before = passage[max(match.start() - 30, 0) : match.start()]
        after = passage[match.end() : match.end() + 30]
        is_offered = _BEFORE_A_NAME.search(before) or _AFTER_A_NAME.match(after)
        is_plain_word = match[0].isalpha() and key != "none"
        (in_passing if is_plain_word and not is_offered else found).add(options[key])
    return found | in_passing if found else set()
