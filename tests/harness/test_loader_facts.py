"""What lint and routing say that each agent lists, held against what its model is really sent."""

import html
import os

import pytest

from skill_evals.catalog.listing import listing
from skill_evals.catalog.lookup import selection_at
from skill_evals.harness.bundle import Bundle
from skill_evals.harness.config import AgentConfig, AgentSpec
from skill_evals.harness.conversation import Conversation
from skill_evals.model.agents import AGENTS, FLAWS, loses

ALL = pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini", "opencode", "copilot"])


def text(
    name="name: {0}\n",
    description="description: Mark {0} start{1} end {0}.\n",
    more="",
    start="---\n",
    middle="",
):
    return f"{start}{name}{description}{more}---\nBody of {{0}}.\n".replace("{1}", middle)


# By the flaw's name in `model.agents`: the file, and where it lies in the skill's folder.
FLAWED = {
    "bom": (text(start="\ufeff---\n"), "SKILL.md"),
    "blank-after-opening": (text(start="--- \n"), "SKILL.md"),
    "no-frontmatter": (text(start="\n---\n"), "SKILL.md"),
    "too-deep": (text(), "inner/SKILL.md"),
    "repeated-key": (text(more="license: MIT\nlicense: MIT\n"), "SKILL.md"),
    "repeated-codex-key": (text(more="name: {0}\n"), "SKILL.md"),
    "text-lost": (text(middle=" #"), "SKILL.md"),
    "foreign-key": (text(more="colour: blue\n"), "SKILL.md"),
    "hint-not-text": (text(more="argument-hint: [a]\n"), "SKILL.md"),
    "metadata-not-mapping": (text(more="metadata: words\n"), "SKILL.md"),
    "switch-not-boolean": (text(more="disable-model-invocation: no\n"), "SKILL.md"),
    "tools-not-text": (text(more="allowed-tools:\n  Read: all\n"), "SKILL.md"),
    "odd-character": (text(name="name: étoile\n"), "SKILL.md"),
    "no-name": (text(name=""), "SKILL.md"),
    "long-name": (text(name=f"name: {'n' * 65}\n"), "SKILL.md"),
    "odd-name": (text(name="name: Odd_Name\n"), "SKILL.md"),
    "no-description": (text(description=""), "SKILL.md"),
    "long-description": (text(middle=" filler" * 160), "SKILL.md"),
    "angle-bracket": (text(middle=" a > b"), "SKILL.md"),
}
SOUND = {
    "plain": text(),
    "crlf": text().replace("\n", "\r\n"),
    "folded": text(description="description: >\n  Mark {0} start\n  end {0}.\n"),
    "other-folder": text(name="name: other-name\n"),
    "user-only": text(more="disable-model-invocation: true\n"),
    "user-only-yes": text(more="disable-model-invocation: yes\n"),
    "tagged": text(middle=" <b>bold</b>"),
    "when": text(more="when_to_use: On rainy days\n"),
    "very-long": text(middle=" filler" * 290),
}


def shown(lab, agent, files):
    """All that the model is sent when these files are in the agent's skills folder."""
    if agent == "copilot":  # it has no adapter
        for name, (content, path) in files.items():
            lab.write(f".github/skills/{name}/{path}", content.format(name))
        assert lab.program("copilot", "--prompt", "Hello").returncode == 0
        lab.remove(".github")
        return html.unescape(lab.model.requests[-1].text)
    skills = [
        Bundle(name, name, "", {path: content.format(name).encode()})
        for name, (content, path) in files.items()
    ]
    with Conversation(AgentConfig(AgentSpec(agent), skills)) as conversation:
        conversation.say("Hello")
    return html.unescape(lab.model.requests[-1].text)


@ALL
def test_each_flaw_has_the_effect_that_lint_reports(lab, agent):
    sent = shown(
        lab,
        agent,
        FLAWED | {"lower-case": (text(), "skill.md"), "colon": (text(middle=": a"), "SKILL.md")},
    )

    def real(flaw):
        if f"Mark {flaw} start" in sent:
            return "whole" if f"end {flaw}." in sent else "garbled"
        return "garbled" if f"- {flaw}" in sent or f"<name>{flaw}<" in sent else "lost"

    def claimed(flaw):
        harms = {effect.harm for effect in FLAWS[flaw] if agent in effect.agents}
        return (
            "lost" if loses(AGENTS[agent], flaw) else "garbled" if "garbled" in harms else "whole"
        )

    assert {flaw: real(flaw) for flaw in FLAWED} == {flaw: claimed(flaw) for flaw in FLAWED}
    assert real("lower-case") == "lost"
    assert real("colon") == ("lost" if agent == "copilot" else "whole")


@ALL
def test_routing_scores_the_text_that_is_listed(lab, agent):
    sent = shown(lab, agent, {name: (content, "SKILL.md") for name, content in SOUND.items()})
    for name, content in SOUND.items():
        lab.write(f"skills/{name}/SKILL.md", content.format(name))
    for skill in selection_at([os.curdir]).skills:
        name, description, visible = listing(skill, AGENTS[agent])
        assert (f"Mark {skill.name} " in sent) == visible, skill.name
        if visible:
            assert name in sent, skill.name
            assert description[:-5] in sent, skill.name
            assert (f"end {skill.name}." in sent) == (f"end {skill.name}." in description), (
                skill.name
            )
    assert ("On rainy days" in sent) == AGENTS[agent].appends_when_to_use


@pytest.mark.parametrize("agent", ["claude-code", "codex", "copilot"])
def test_the_listing_is_cut_at_the_budget(lab, agent):
    facts = AGENTS[agent]
    length = 300
    fitting = facts.budget // (9 + length + facts.overhead)
    content = text(description=f"description: {'x' * (length - 4)} END\n")

    def whole(skills):
        return shown(
            lab, agent, {f"skill-{n:03}": (content, "SKILL.md") for n in range(skills)}
        ).count("x END")

    assert whole(fitting - 3) == fitting - 3
    assert whole(fitting + 3) < fitting + 3
