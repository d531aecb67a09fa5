from pathlib import Path

import pytest

from skill_evals.lint.rule import example
from skill_evals.lint.rules import RULES
from skill_evals.model.agents import AGENTS
from tests.support import BODY

FILE = "skills/pdf-forms/SKILL.md"
YAML = "skills/pdf-forms/agents/openai.yaml"
MANIFEST = ".claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"
SCRIPT = "skills/pdf-forms/scripts/fill.py"
SHELL = "skills/pdf-forms/scripts/fill.sh"

# The files for the examples that a rule's page can only describe.
DESCRIBED = {
    "file-encoding": {FILE: example().encode("utf-16")},
    "over-limit": {FILE: "x" * 3 * 2**20},
    "file-name": {"skills/pdf-forms/skill.md": example()},
    "file-unreadable": {f"{FILE}/file": ""},
    "byte-order-mark": {FILE: "\ufeff" + example()},
    "description-too-long": {FILE: example("description: " + "x" * 1025)},
    "resources-not-mentioned": {FILE: example(), "skills/pdf-forms/scripts/fill.py": ""},
    "file-long": {FILE: example() + "\n" * 497},
    "file-too-long": {FILE: example() + "\n" * 697},
    "delimiter-blanks": {FILE: example().replace("---", "--- ", 1)},
    "odd-space": {FILE: example("metadata:", "\xa0\xa0version: 1.0.0")},
    "merge-conflict": {FILE: example(body="<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main")},
    "hidden-text": {FILE: example(body="Fill it.\U000e0068\U000e0069")},
    "skill-unknown": {
        FILE: example(body="Invoke `forms:pdf-sign`."),
        ".claude-plugin/plugin.json": {"name": "forms"},
    },
    "setting-skill-unknown": {
        FILE: example(),
        ".claude/settings.json": {"permissions": {"allow": ["Skill(pdf-form)"]}},
    },
    "copy-drifted": {
        f".claude/{FILE}": example(body="Fill it.\n\nFlatten the form."),
        f".agents/{FILE}": example(body="Fill it.\n\nNever flatten the form."),
    },
    "manifest-unreadable": {FILE: example(), ".claude-plugin/plugin.json": '{"name": "a",}'},
    "manifest-refused": {FILE: example(), MANIFEST: {"name": "PDF tools"}},
    "manifest-versions-differ": {
        FILE: example(),
        MANIFEST: {"name": "a", "version": "1.2.0"},
        MARKETPLACE: {"plugins": [{"name": "a", "source": "./", "version": "1.3.0"}]},
    },
    "plugin-source-broken": {FILE: example(), MARKETPLACE: {"plugins": [{"source": "./forms"}]}},
    "plugin-path-broken": {FILE: example(), MANIFEST: {"name": "a", "skills": "skills/"}},
    "plugin-unlisted": {
        f"plugins/forms/{FILE}": example(),
        MARKETPLACE: {"plugins": [{"source": "./plugins/other"}]},
    },
    "skill-not-shipped": {
        FILE: example(),
        "skills/other/SKILL.md": example("name: other"),
        MARKETPLACE: {"plugins": [{"source": "./", "skills": ["./skills/other"]}]},
    },
    "component-frontmatter": {
        FILE: example(),
        MANIFEST: {"name": "a"},
        "agents/reviewer.md": example("description: Reviews, as in", "this example"),
    },
    "loose-skill-file": {FILE: example(), ".claude/skills/pdf-forms.md": example()},
    "windows-file-name": {FILE: example(), MANIFEST: {"name": "a"}, "commands/forms:fill.md": ""},
    "dead-folder-link": {FILE: example(), "skills/old": Path("renamed")},
    "linked-file": {"elsewhere.md": example(), FILE: Path("../../elsewhere.md")},
    "folder-depth": {".claude/skills/documents/pdf-forms/SKILL.md": example()},
    "name-reserved": {FILE: example("name: claude-forms")},
    "name-duplicate": {FILE: example(), "skills/forms-copy/SKILL.md": example()},
    "listing-too-long": {FILE: example("description: " + "x" * 900, "when_to_use: " + "x" * 700)},
    "invocation-mismatch": {FILE: example(), YAML: "policy: {allow_implicit_invocation: false}"},
    "openai-yaml-invalid": {FILE: example(), YAML: "interface:\n  title: a: b"},
    "variable-unset": {
        f".claude/{FILE}": example(body="Run ${CLAUDE_PLUGIN_ROOT}/scripts/fill.py")
    },
    "mcp-prefix-missing": {
        FILE: example("allowed-tools: mcp__db__query"),
        ".claude-plugin/plugin.json": {"name": "forms", "mcpServers": {"db": {"command": "db"}}},
    },
    "reference-link-broken": {
        FILE: example(body="Read references/fields.md."),
        "skills/pdf-forms/references/fields.md": "See [the dates](dates.md).",
    },
    "script-not-executable": {FILE: example(body="Run `./scripts/fill.sh`."), SHELL: "#!/bin/sh\n"},
    "script-crlf": {FILE: example(body="Run `bash scripts/fill.sh`."), SHELL: "date\r\n"},
    "link-outside": {
        f"plugins/forms/{FILE}": example(body="See [the guide](../../../../docs/forms.md)."),
        "plugins/forms/.claude-plugin/plugin.json": {"name": "forms"},
        "docs/forms.md": "",
    },
    "hidden-side-effect": {FILE: example(body='Users may say "ultrathink".')},
    "claude-only-syntax": {FILE: example(body="Fill $ARGUMENTS.")},
    "body-cut": {
        FILE: example(body="x" * 9000),
        "plugin.json": {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"},
    },
    "listing-budget": {
        f"skills/s{n}/SKILL.md": example(f"name: s{n}", "description: " + "x" * 300)
        for n in range(300)
    },
}
EVERY_AGENT = ("--profile", "strict", "--agent", ",".join(AGENTS))


# Root can list any folder, so the test of folder-unreadable is with those of discovery.
# That of skill-shadowed needs a home folder, and is with those of installed skills.
ELSEWHERE = ("folder-unreadable", "skill-shadowed")


@pytest.mark.parametrize(
    "rule", [r for r in RULES if r.id not in ELSEWHERE], ids=lambda rule: rule.id
)
def test_the_bad_example_fires_a_fix_clears_it_and_the_good_one_is_quiet(project, rule):
    def fired(*words):
        return [
            f for f in project.data("lint", *EVERY_AGENT, *words).findings if f["rule"] == rule.id
        ]

    files = DESCRIBED[rule.id] if rule.bad.startswith("(") else {FILE: rule.bad}
    for path, content in {**files, SCRIPT: ""}.items():
        (project.link if isinstance(content, Path) else project.write)(path, content)
    assert fired()[0]["fix"][-1] in ".?"
    if (
        rule.fixable and rule.id != "frontmatter-missing"
    ):  # its example has text above, which no fix may drop
        assert fired("--fix") == []
        assert project.run("lint", *EVERY_AGENT, "--diff").out == ""
    for folder in {path.partition("/")[0] for path in files if "/" in path} | {"skills"}:
        project.remove(folder)
    project.write(FILE, rule.good)
    project.write(SCRIPT, "")
    assert fired() == []


def test_basic_asks_for_no_house_style(project):
    project.write(FILE, "---\nname: pdf-forms\ndescription: 填写表单\nmodel: opus\n---\nText.\n")
    assert project.data("lint").findings == []


@pytest.mark.parametrize(
    ("value", "is_cut"),
    [
        ("Fixes issue #12 and more", True),
        ("Use when a line starts with # and a space", True),
        ("Does it. #1 choice for forms", True),
        ("Does it. # keep this short", False),
        ("Does it  # keep this short", False),
        ("Fixes issue\n  #12 and more", True),
        ("&more than one word here", True),
        ("Writes C# code", False),
        ("'Fixes issue #12'", False),
        (">\n  Fixes issue #12", False),
    ],
)
def test_a_hash_that_cuts_and_a_comment_that_is_meant(project, value, is_cut):
    project.write(FILE, example(f"description: {value}"))
    assert project.data("lint").rules == (["description-cut"] if is_cut else [])


def test_a_misspelt_key_is_one_finding_at_the_key(project):
    project.write(
        FILE,
        example("descripton: Use when asked.", "version: 1.0.0", without="description", body=BODY),
    )
    (finding,) = project.data("lint", "--profile", "strict").findings
    assert finding["line"] == 3
    assert finding["fix"] == "Rename `descripton` to `description`."
