"""Plugins and marketplaces with one fault each, or with none where one might be seen."""

from pathlib import Path
from typing import NamedTuple

CLAUDE = ".claude-plugin/plugin.json"
CODEX = ".codex-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"
PORTABLE = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"
ABSENT = object()


def page(*lines, start="---\n", end="---\n"):
    """A skill, agent or command. MARK becomes a word that tells it from every other."""
    return start + "".join(f"{line}\n" for line in lines) + end + "Body.\n"


NAMED = ("name: MARK", "description: MARK said")
PAGE = page(*NAMED)
USUAL = {"skills/a/SKILL.md": PAGE}
EXTRA = {**USUAL, "extra/b/SKILL.md": PAGE}
AGENT = {**USUAL, "agents/g.md": PAGE}


class Case(NamedTuple):
    """The rule that each agent's user is told, if any; a plugin's manifest, files and entry."""

    claude: str | None = None
    codex: str | None = None
    copilot: str | None = None
    manifest: dict | str | None = None
    files: dict = USUAL
    entry: dict | None = None
    at: str | None = CLAUDE

    def rule(self, agent):
        return getattr(self, agent.removesuffix("-code"))


UNREADABLE = "manifest-unreadable"
REFUSED = "manifest-refused"
PATH = "plugin-path-broken"
SOURCE = "plugin-source-broken"
LOST = "skill-not-shipped"
COMPONENT = "component-frontmatter"


def skills(value, files=EXTRA):
    return {"manifest": {"skills": value}, "files": files}


def agent_file(claude, copilot, *lines, **frame):
    return Case(claude, None, copilot, files={**USUAL, "agents/g.md": page(*lines, **frame)})


def command_file(claude, copilot, *lines):
    return Case(claude, None, copilot, files={**USUAL, "commands/k.md": page(*lines)})


PLUGINS = {
    "plain": Case(files={**AGENT, "commands/k.md": PAGE}),
    "no-manifest": Case(codex=REFUSED, at=None),
    "bad-json": Case(UNREADABLE, UNREADABLE, UNREADABLE, manifest='{"name": "NAME",}'),
    "number": Case(REFUSED, REFUSED, manifest={"version": 1}),
    "null": Case(REFUSED, manifest={"version": None}),
    "odd-version": Case(codex=REFUSED, manifest={"version": "1 beta"}),
    "space": Case(REFUSED, REFUSED, manifest={"name": "a b"}),
    "no-name": Case(REFUSED, manifest={"name": ABSENT}),
    "other-name": Case(codex=REFUSED, manifest={"name": "another"}),
    "bom": Case(codex=REFUSED, manifest='\ufeff{"name": "NAME"}'),
    "keywords": Case(codex=REFUSED, manifest={"keywords": "a"}),
    "interface": Case(codex=REFUSED, manifest={"interface": "a"}),
    "harmless": Case(manifest={"author": "a", "colour": 1, "repository": {"url": "a"}}),
    "option": Case(REFUSED, manifest={"userConfig": {"a": {"type": "string"}}}),
    "dependency": Case(REFUSED, manifest={"dependencies": ["gone"]}),
    "extra": Case(None, LOST, LOST, **skills("./extra")),
    "both": Case(**skills(["./skills/", "./extra/b"])),
    "bare": Case(PATH, PATH, LOST, **skills("extra")),
    "bare-usual": Case(PATH, **skills("skills/", USUAL)),
    "up": Case(PATH, PATH, PATH, **skills("./../gone", USUAL)),
    "backslash": Case(PATH, PATH, PATH, **skills("./extra\\b")),
    "variable": Case(PATH, PATH, PATH, **skills("${CLAUDE_PLUGIN_ROOT}/extra")),
    "dead": Case(PATH, PATH, PATH, **skills("./gone", USUAL)),
    "file": Case(PATH, PATH, PATH, **skills(["./extra/b/SKILL.md"])),
    "glob": Case(PATH, PATH, PATH, **skills("./extra/*")),
    "objects": Case(REFUSED, None, REFUSED, **skills([{"path": "./skills/a"}], USUAL)),
    "top": Case(codex=PATH, **skills("./", {"b/SKILL.md": PAGE})),
    "root-only": Case(codex=LOST, files={"SKILL.md": PAGE}),
    "root-beside": Case(LOST, LOST, LOST, files={**USUAL, "SKILL.md": PAGE}),
    "group": Case("folder-depth", files={"skills/group/b/SKILL.md": PAGE}),
    "listed-group": Case(PATH, **skills("./extra", {"extra/group/b/SKILL.md": PAGE})),
    "unlisted": Case(LOST, LOST, LOST, files=EXTRA),
    "by-manifest": Case(
        LOST, LOST, LOST, files={**USUAL, ".claude-plugin/skills/b/SKILL.md": PAGE}
    ),
    "commands-by-manifest": Case(
        LOST, None, LOST, files={**USUAL, ".claude-plugin/commands/k.md": PAGE}
    ),
    "loose": Case(*["loose-skill-file"] * 3, files={**USUAL, "skills/b.md": PAGE}),
    "link-in": Case(codex=LOST, files={**USUAL, "skills/b": Path("../../../common/link-in")}),
    "link-out": Case(LOST, LOST, files={**USUAL, "skills/b": Path("../../../../link-out")}),
    "not-strict": Case(REFUSED, entry={"strict": False, "skills": ["./skills/a"]}),
    "not-strict-alone": Case(entry={"strict": False}),
    "entry-adds": Case(None, LOST, LOST, files=EXTRA, entry={"skills": ["./extra"]}),
    "off": Case(manifest={"defaultEnabled": False}),
    "agents-folder": Case(PATH, manifest={"agents": "./agents/"}, files=AGENT),
    "agents-dead": Case(PATH, None, PATH, manifest={"agents": ["./gone.md"]}, files=AGENT),
    "hooks-bare": Case(PATH, PATH, manifest={"hooks": "h.json"}, files={**USUAL, "h.json": "{}"}),
    "for-codex": Case(LOST, LOST, LOST, at=CODEX, **skills("./extra")),
    "for-copilot": Case(LOST, REFUSED, LOST, at=".github/plugin/plugin.json", **skills("extra")),
    "at-root": Case(LOST, REFUSED, LOST, at="plugin.json", **skills("extra")),
    "portable": Case(
        LOST, LOST, LOST, {"$schema": PORTABLE, "skills": "./extra"}, EXTRA, at="plugin.json"
    ),
    "dead-source": Case(SOURCE, SOURCE, SOURCE, entry={"source": "./gone/NAME"}),
    "bare-source": Case(SOURCE, SOURCE, entry={"source": "plugins/NAME"}),
    "colon": agent_file(None, COMPONENT, "name: MARK", "description: MARK said: so"),
    "tab": agent_file(None, COMPONENT, *NAMED, "tools:", "\t- Read"),
    "twice": agent_file(None, COMPONENT, *NAMED, "color: red", "color: red"),
    "runs-on": agent_file(COMPONENT, COMPONENT, *NAMED, 'user: "Hi"', "<commentary>"),
    "wrapped": agent_file(COMPONENT, COMPONENT, *NAMED, "  when: asked"),
    "block": agent_file(COMPONENT, COMPONENT, "description: |", "  MARK said", "x: a: b"),
    "late": agent_file(COMPONENT, COMPONENT, *NAMED, start="\n---\n"),
    "unclosed": agent_file(COMPONENT, COMPONENT, *NAMED, end=""),
    "silent": agent_file(COMPONENT, COMPONENT, "name: MARK", "about: MARK said"),
    "hints": command_file(None, COMPONENT, *NAMED, "argument-hint: [a] [b]"),
    "hint": command_file(None, COMPONENT, *NAMED, "argument-hint: [a]"),
    "quotes": command_file(COMPONENT, COMPONENT, *NAMED, 'argument-hint: "a" b'),
}

# What stands in place of a sound marketplace's keys, and the agents that then take none of it.
MARKETPLACES = {
    "sound": ({"$schema": "https://example.com/s.json", "description": "Forms."}, ""),
    "no-owner": ({"owner": ABSENT}, "claude-code copilot"),
    "owner-text": ({"owner": "Us"}, "claude-code copilot"),
    "no-name": ({"name": ABSENT}, "claude-code codex copilot"),
    "dot": ({"name": "a.b"}, "codex"),
    "underscore": ({"name": "a_b"}, "copilot"),
    "reserved": ({"name": "agent-skills"}, "claude-code"),
    "official": ({"name": "claude-plugins-of-ours"}, "claude-code"),
    "twice": ({"plugins": [{"name": "a", "source": "./"}] * 2}, "copilot"),
    "nameless": ({"plugins": [{"source": "./"}]}, "codex copilot"),
    "author": ({"plugins": [{"name": "a", "source": "./", "author": "Us"}]}, "copilot"),
    "policy": (
        {"plugins": [{"name": "a", "source": "./", "policy": {"installation": "y"}}]},
        "codex",
    ),
    "no-repo": ({"plugins": [{"name": "a", "source": {"source": "github"}}]}, "copilot"),
}


def present(data):
    return {key: value for key, value in data.items() if value is not ABSENT}


def marketplace(*entries, **changes):
    return present({"name": "market", "owner": {"name": "Us"}, "plugins": list(entries)} | changes)


def write_plugins(project, top, cases):
    """A marketplace of these cases. Gives each one's marks, and the files that hold them."""
    marks = {}
    entries = []
    for name, case in cases.items():
        folder = f"{top}/plugins/{name}"
        marks[name] = {}
        for path, content in case.files.items():
            stem = Path(path.removesuffix("SKILL.md") or name).stem
            mark = f"mk-{name}-{stem}"
            if isinstance(content, Path):
                project.link(f"{folder}/{path}", content)
                target = (project.root / folder / path).resolve()
                project.write(target / "SKILL.md", PAGE.replace("MARK", mark))
            else:
                project.write(f"{folder}/{path}", content.replace("MARK", mark))
            if isinstance(content, Path) or "MARK" in content:
                marks[name][mark] = path
        if isinstance(case.manifest, str):
            project.write(f"{folder}/{case.at}", case.manifest.replace("NAME", name))
        elif case.at:
            project.write(f"{folder}/{case.at}", present({"name": name} | (case.manifest or {})))
        entry = {"name": name, "source": "./plugins/NAME"} | (case.entry or {})
        entries.append(entry | {"source": entry["source"].replace("NAME", name)})
    project.write(f"{top}/{MARKETPLACE}", marketplace(*entries))
    return marks
