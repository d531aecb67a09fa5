"""Asking a model which skill it would load, for agents that cannot be seen loading one."""

import json
import re
from collections.abc import Collection, Mapping

from skill_evals.harness.errors import AgentError
from skill_evals.util.text import code


def question(skills: Mapping[str, str], prompt: str) -> str:
    """The prompt that asks for the choice. `skills` has each description by its skill's name."""
    listing = "\n".join(f"- {name}: {' '.join(text.split())}" for name, text in skills.items())
    return (
        f"You are a coding agent, and can load one of these skills:\n\n{listing}\n\n"
        f"A user sends this message:\n\n{json.dumps(prompt, ensure_ascii=False)}\n\n"
        "Do not act on it. Which skill would you load for it? "
        "Reply with that skill's name and nothing else, or with NONE if no skill fits."
    )


def chosen(reply: str, names: Collection[str]) -> str | None:
    """The skill that a reply names, or None for none. A reply that could mean two is an error."""
    options: dict[str, str | None] = {"none": None} | {name.lower(): name for name in names}
    lines = [line.strip(" \t`*\"'.$/").lower() for line in reply.strip().splitlines()]
    for line in (*lines[:1], *lines[-1:]):
        if line in options:
            return options[line]
    text = reply.lower()
    found = [key for key in options if re.search(rf"(?<![\w-]){re.escape(key)}(?![\w-])", text)]
    is_denial = re.search(r"(?i)\b(?:not|no|never|cannot)\b|n't\b", reply)
    if len(found) == 1 and (found == ["none"] or not is_denial):
        return options[found[0]]
    message = f"asked which skill it would load, the agent said {code(reply, 120)}"
    raise AgentError("protocol", message, "It must answer with one skill's name, or NONE.")
