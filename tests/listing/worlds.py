"""Seeded homes and projects with clashes, switches, plugins and more skills than fit.

Each description starts with a mark of its own, so a listing shows which copy was kept.
"""

import itertools
import json
import os

USER_FOLDERS = (".claude", ".agents", ".codex", ".gemini", ".copilot", ".config/opencode")
PROJECT_FOLDERS = (".claude", ".agents", ".codex", ".gemini", ".github", ".opencode")
CLASHING = [f"same-{letter}" for letter in "abcdefgh"]
EXTRAS = [
    "",
    "",
    "",
    "",
    "disable-model-invocation: true\n",
    "paths: ['*.rs']\n",
    "license: a\n" * 2,
]
WORDS = ["tea", "kettle", "café", "<b>", "bicycle", "R&D", "chain", "ledger"]


class World:
    """The working directory is `sub`, below the top of the project."""

    def __init__(self, lab, chance):
        self.lab = lab
        self.home = lab.home
        self.chance = chance
        self.names = []
        self._marks = itertools.count()

    def build(self, filler):
        chance = self.chance
        self.lab.git("init", "-q")
        places = [(self.home, folder) for folder in USER_FOLDERS]
        places += [(self.lab, f"{top}{f}") for top in ("", "sub/") for f in PROJECT_FOLDERS]
        for number, (project, folder) in enumerate(places):
            for name in (*chance.sample(CLASHING, 2), f"own-{number}"):
                self.skill(project, f"{folder}/skills/{name}", extra=chance.choice(EXTRAS))
            odd = chance.choice(["group/deep", f"own-{number}/inner", ".dot", "folder"])
            self.skill(project, f"{folder}/skills/{odd}-{number}", name=f"odd-{number}")
            for index in range(filler):
                words = chance.choice([5, 40, 90, 140])
                self.skill(project, f"{folder}/skills/{chance.choice('bz')}{number}-{index}", words)
        for project in (self.home, self.lab):
            for name in (chance.choice(CLASHING), "command", "tools/nested"):
                self.command(project, f".claude/commands/{name}.md")
        self.skill(self.lab, "store/linked")
        for folder in (".claude", ".agents"):
            self.lab.link(f"sub/{folder}/skills/linked", "../../../store/linked")

    def skill(self, project, path, words=3, name=None, extra=""):
        name = name or os.path.basename(path)
        self.names.append(name)
        text = " ".join([f"mark{next(self._marks)}", *self.chance.choices(WORDS, k=words), "end"])
        project.write(
            f"{path}/SKILL.md", f"---\nname: {name}\ndescription: {text}\n{extra}---\nGo.\n"
        )

    def command(self, project, path):
        project.write(path, f"---\ndescription: mark{next(self._marks)} end\n---\nGo.\n")

    def plugin(self, path, name, version):
        manifest = {"name": name, "version": version}
        self.home.write(f"{path}/.claude-plugin/plugin.json", manifest)
        self.home.write(f"{path}/gemini-extension.json", manifest)
        for skill in (f"{name}-{version.replace('.', '')}", self.chance.choice(CLASHING)):
            self.skill(self.home, f"{path}/skills/{skill}", extra="paths: ['*.rs']\n")
        self.command(self.home, f"{path}/commands/{name}-command.md")
        return str(self.home.root / path)

    def cached_plugins(self, cache):
        """Two plugins, each with an old version left behind. Gives the folders of the new."""
        folders = {}
        for name in ("kit", "box"):
            for version in ("1.9.0", "1.10.0"):
                folders[name] = self.plugin(f"{cache}/market/{name}/{version}", name, version)
        return folders

    def local_marketplace(self):
        self.plugin("local/near", "near", "1.0.0")
        entries = [{"name": "near", "source": "./near"}]
        market = {"name": "local", "owner": {"name": "o"}, "plugins": entries}
        self.home.write("local/.claude-plugin/marketplace.json", market)
        return {"local": {"source": {"source": "directory", "path": str(self.home.root / "local")}}}

    def some(self, number):
        """Names to switch off: one that clashes, and others."""
        own = sorted(name for name in set(self.names) if name.startswith("own-"))
        return [self.chance.choice(CLASHING), *self.chance.sample(own, number - 1)]

    def merge(self, path, settings):
        self.home.write(path, json.loads(self.home.read(path)) | settings)


def claude_code(world):
    folders = world.cached_plugins(".claude/plugins/cache")
    records = {f"{n}@market": [{"scope": "user", "installPath": p}] for n, p in folders.items()}
    world.home.write(".claude/plugins/installed_plugins.json", {"version": 2, "plugins": records})
    remote = {"source": "github", "repo": "example/market"}
    entries = [{"name": n, "source": {"source": "github", "repo": f"example/{n}"}} for n in folders]
    clone = ".claude/plugins/marketplaces/market"
    market = {"name": "market", "owner": {"name": "o"}, "plugins": entries}
    world.home.write(f"{clone}/.claude-plugin/marketplace.json", market)
    local = world.local_marketplace()
    known = {
        "market": {"source": remote, "installLocation": str(world.home.root / clone)},
        "local": local["local"] | {"installLocation": str(world.home.root / "local")},
    }
    known = {name: value | {"lastUpdated": "2026-01-01T00:00:00Z"} for name, value in known.items()}
    world.home.write(".claude/plugins/known_marketplaces.json", known)
    levels = itertools.cycle(world.chance.sample(["off", "name-only", "user-invocable-only"], 3))
    overrides = dict(zip(world.some(12), levels, strict=False))
    enabled = dict.fromkeys(["kit@market", "box@market", "near@local"], True)
    settings = {"skillOverrides": overrides, "enabledPlugins": enabled}
    world.home.write(".claude/settings.json", settings | {"extraKnownMarketplaces": local})
    off = {"enabledPlugins": {world.chance.choice(list(records)): False}}
    world.lab.write(world.chance.choice(["", "sub/"]) + ".claude/settings.local.json", off)
    shared = {"skillOverrides": {"linked": "off"}}
    world.lab.write(world.chance.choice(["", "sub/"]) + ".claude/settings.json", shared)


def codex(world):
    world.cached_plugins(".codex/plugins/cache")
    off = world.chance.choice(["kit", "box"])
    lines = [f'[plugins."{n}@market"]\nenabled = {str(n != off).lower()}' for n in ("kit", "box")]
    lines += [f'[[skills.config]]\nname = "{name}"\nenabled = false' for name in world.some(6)]
    file = world.lab.root / "sub/.agents/skills/linked/SKILL.md"
    path = world.chance.choice([file, file.parent])
    lines.append(f'[[skills.config]]\npath = "{path}"\nenabled = false')
    world.home.write(
        ".codex/config.toml", "\n".join([world.home.read(".codex/config.toml"), *lines])
    )
    policy = "policy:\n  allow_implicit_invocation: false\n"
    world.home.write(".agents/skills/own-1/agents/openai.yaml", policy)


def gemini(world):
    for name in ("kit", "box", "bad name"):
        world.plugin(f".gemini/extensions/{name}", name, "1.0.0")
    rules = world.chance.sample([["!/*"], ["!/*", f"{world.lab.root}/*"]], 2)
    enablement = {
        name: {"overrides": rule} for name, rule in zip(("kit", "box"), rules, strict=True)
    }
    world.home.write(".gemini/extensions/extension-enablement.json", enablement)
    world.home.write(".gemini/trustedFolders.json", {str(world.lab.root): "TRUST_FOLDER"})
    world.merge(
        ".gemini/settings.json", {"skills": {"disabled": [n.upper() for n in world.some(6)]}}
    )
    world.lab.write("sub/.gemini/settings.json", {"skills": {"disabled": ["linked"]}})


def opencode(world):
    world.skill(world.home, "more/added")
    rules = {"own-1*": "deny", "own-12": "allow"} | dict.fromkeys(world.some(3), "deny")
    settings = {"permission": {"skill": rules}, "skills": {"paths": ["~/more"]}}
    world.merge(".config/opencode/opencode.json", settings)
    world.lab.write("opencode.jsonc", '// Ours\n{"permission": {"skill": {"linked": "deny"}}}')
    return {"OPENCODE_DISABLE_CLAUDE_CODE_SKILLS": world.chance.choice(["1", "0"])}


def copilot(world):
    off = world.chance.choice(["kit", "box"])
    records = [
        {"name": name, "marketplace": "market", "enabled": name != off, "cache_path": path}
        | {"version": "1.10.0", "installed_at": "2026-01-01T00:00:00Z"}
        for name, path in world.cached_plugins(".copilot/installed-plugins").items()
    ]
    world.home.write(
        ".copilot/config.json", f"// Managed\n{json.dumps({'installedPlugins': records})}"
    )
    settings = {"disabledSkills": world.some(6), "enabledPlugins": {"near@local": True}}
    settings["enabledPlugins"] |= {f"{world.chance.choice(['kit', 'box'])}@market": True}
    settings["extraKnownMarketplaces"] = world.local_marketplace()
    world.home.write(".copilot/settings.json", settings)
    for name in ("added", *CLASHING):
        world.skill(world.home, f"more/{name}")
    return {"COPILOT_SKILLS_DIRS": str(world.home.root / "more")}


# Each writes an agent's own settings, and may give variables for its environment.
SET_UP = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini": gemini,
    "opencode": opencode,
    "copilot": copilot,
}
