"""What a skill depends on: the files that it links to, and the skills that it invokes."""

import os
from contextlib import closing

import pytest

from skill_evals.harness import bundle
from skill_evals.harness.adapters.install import SkillCopy, install
from skill_evals.harness.bundle import Bundle, find_bundle
from skill_evals.harness.sandbox import Sandbox


def skill(project, folder, body):
    name = folder.rpartition("/")[2]
    project.write(f"{folder}/SKILL.md", f"---\nname: {name}\ndescription: Does it.\n---\n{body}\n")


@pytest.fixture
def repo(project):
    project.git("init", "-q")
    return project


def invoked(name):
    return [other.name for other in find_bundle(name).invoked]


@pytest.mark.parametrize(
    "text",
    [
        "Invoke the formatter skill.",
        "Then use `formatter` on the result.",
        "Call Skill(formatter).",
        "Type `/formatter`.",
        "3. `formatter` does the layout",
        "When the draft is whole, hand it to\n`formatter`.",
        "Follow [this](../formatter/SKILL.md).",
        "写完之后交给 `formatter`",
    ],
)
def test_a_skill_is_invoked_in_many_ways(project, text):
    skill(project, "skills/writer", text)
    skill(project, "skills/formatter", "Format.")

    assert invoked("writer") == ["formatter"]


@pytest.mark.parametrize(
    "text",
    [
        "Use a formatter.",
        "Run `scripts/formatter.py`.",
        "For layout, see `formatter`.",
        "Not for layout: use `formatter`.",
        "## Related skills\n\n- `formatter`: use it for layout",
    ],
)
def test_a_word_or_a_referral_is_no_invocation(project, text):
    skill(project, "skills/writer", text)
    skill(project, "skills/formatter", "Format.")

    assert invoked("writer") == []


def test_what_an_invoked_skill_depends_on_changes_the_digest(project):
    skill(project, "skills/first", "Read references/steps.md.")
    project.write("skills/first/references/steps.md", "Invoke the second skill.")
    skill(project, "skills/second", "Invoke the third skill, and then the first skill.")
    skill(project, "skills/third", "Keep to [the style](../_shared/style.md).")
    project.write("skills/_shared/style.md", "Be brief.")
    skill(project, "skills/fourth", "Alone.")
    before = find_bundle("first").digest

    skill(project, "skills/fourth", "Changed.")
    assert find_bundle("first").digest == before
    project.write("skills/_shared/style.md", "Be long.")
    assert find_bundle("first").digest != before
    assert invoked("first") == ["second", "third"]


def test_links_are_followed_through_pages_and_scripts(repo):
    skill(repo, "skills/a", "See [the style](<../../docs/house style.md#tone>). Run run.sh.")
    repo.write("skills/a/run.sh", 'python "$(dirname "$0")/../../lib/main.py"')
    repo.write("docs/house style.md", "Also [words](words.md), and [back](../skills/a/SKILL.md).")
    for name in ("docs/words.md", "docs/other.md", "lib/main.py", "lib/imported.py"):
        repo.write(name, "x")

    assert sorted(find_bundle("a").linked) == [
        "../../docs/house style.md",
        "../../docs/words.md",
        "../../lib/imported.py",
        "../../lib/main.py",
    ]


def test_what_no_installation_has_is_named(repo):
    links = "../../notes.md ../../private/key.md ../../../docs/far.md ../../.env ../../gone.md"
    skill(repo, "ops/skills/a", f"{links} ${{CLAUDE_PLUGIN_ROOT}}/data/list.txt")
    repo.write("ops/.claude-plugin/plugin.json", {"name": "ops"})
    repo.write(".gitignore", "private/\n")
    for name in ("ops/notes.md", "ops/private/key.md", "ops/.env", "ops/data/list.txt"):
        repo.write(name, "x")
    repo.write("docs/far.md", "x")

    found = find_bundle("a")

    assert sorted(found.linked) == ["../../data/list.txt", "../../notes.md"]
    assert found.left_out == {
        "../../private/key.md": "git ignores it",
        "../../../docs/far.md": "it is outside the plugin",
        "../../.env": "a test is never given it",
    }


def test_an_installer_of_folders_leaves_the_rest_behind(repo):
    skill(repo, "skills/a", "Read ../../docs/x.md and ../b/table.csv.")
    skill(repo, "skills/b", "Other.")
    repo.write("docs/x.md", "x")
    repo.write("skills/b/table.csv", "x")
    repo.write("README.md", "npx skills add acme/skills")

    found = find_bundle("a")

    assert list(found.linked) == ["../b/table.csv"]
    assert list(found.left_out) == ["../../docs/x.md"]


def test_a_skill_of_another_plugin_must_be_named_as_one(repo):
    skill(repo, "ops/skills/a", "**REQUIRED:** text:formatter. Then run `linter`.")
    for plugin in ("ops", "text"):
        repo.write(f"{plugin}/.claude-plugin/plugin.json", {"name": plugin})
    for name in ("formatter", "linter"):
        skill(repo, f"text/skills/{name}", "Work.")

    assert invoked("a") == ["formatter"]


def test_a_huge_folder_is_named_and_left_out(project, monkeypatch):
    monkeypatch.setattr(bundle, "_MAX_LINKED_FILES", 2)
    skill(project, "skills/a", "Look at ../../src and ../../notes.md.")
    for name in ("src/a", "src/b", "src/c", "notes.md"):
        project.write(name, "x")

    found = find_bundle("a")

    assert list(found.linked) == ["../../notes.md"]
    assert list(found.left_out) == ["../../src"]


@pytest.mark.parametrize(
    ("path", "is_installed"),
    [
        ("../_shared/data.json", True),
        ("../../tools/guide.md", True),
        ("../../../docs/guide.md", True),
        ("../../tools/run.ts", False),
        ("../../plugins/hook.js", False),
        ("../../settings.local.json", False),
        ("../../commands/go.md", False),
        ("../group/b/SKILL.md", False),
        ("../../../AGENTS.md", False),
        ("../../../.codex/config.toml", False),
        ("../../../opencode.json", False),
        ("../../../../home/notes.md", False),
    ],
)
def test_a_linked_file_cannot_set_the_agent_up(path, is_installed):
    linking = Bundle("a", "a", "", {"SKILL.md": b""}, linked={path: b"x"})
    with closing(Sandbox(set())) as sandbox:
        folder = os.path.join(sandbox.work, ".opencode/skills/a")

        left_out = install([SkillCopy(linking, folder, linking.files)], sandbox, ["opencode.json"])

        assert os.path.exists(os.path.join(folder, path)) == is_installed
    assert (path not in left_out["a"]) == is_installed
