import subprocess

import pytest

RULES = ("old-name-left", "new-skill-unlisted", "skill-unknown", "setting-skill-unknown")
NAMES = ("brew-tea", "fix-bike", "plan-trip", "notes")


@pytest.fixture
def house(project):
    project.write(".claude-plugin/plugin.json", {"name": "house"})
    for name in NAMES:
        project.skill(name, f"Does {name}.", version=None, body=f"All about {name}, at length.")
    return project


def rename(project, old, new):
    project.git("mv", f"skills/{old}", f"skills/{new}")
    project.write(
        f"skills/{new}/SKILL.md",
        project.read(f"skills/{new}/SKILL.md")
        .replace(f"name: {old}", f"name: {new}")
        .replace(f"about {old}", "about it"),
    )


def found(project, *words):
    return [f for f in project.data(*(words or ["versions"])).findings if f["rule"] in RULES]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("README.md", "| brew-tea | Tea |"),
        ("README.md", "[brew-tea](skills/steep-tea/SKILL.md)"),
        ("docs/guide.md", "Then run /brew-tea."),
        ("docs/guide.md", "cp -r skills/brew-tea ~/.claude/skills"),
        ("install.sh", 'SKILLS="fix-bike brew-tea notes"'),
        ("commands/tea.md", "Invoke house:brew-tea."),
        ("skills/fix-bike/references/breaks.md", "Use the `brew-tea` skill."),
        ("hooks/start.py", 'SKILLS = [\n    "fix-bike",\n    "brew-tea",\n]'),
        ("docs/früh stück.md", "\ufeff# Tea\r\n\r\nSee `brew-tea`.\r\n"),
    ],
)
def test_an_old_name_is_traced(house, path, text):
    house.write(path, text)
    house.branch()
    rename(house, "brew-tea", "steep-tea")
    (finding,) = found(house)
    line = text.removeprefix("\ufeff").splitlines()[finding["line"] - 1]
    assert finding["path"] == path
    assert line[finding["column"] - 1 :].startswith("brew-tea")
    assert "`brew-tea` is now `steep-tea`" in finding["message"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("CHANGELOG.md", "- Add `brew-tea`."),
        ("skills/fix-bike/CHANGELOG.md", "- Point to `brew-tea`."),
        ("docs/2025-03-01-design.md", "Use `brew-tea`."),
        ("tests/test_x.py", 'skill: "brew-tea"'),
        ("README.md", "`steep-tea` (formerly `brew-tea`)"),
        ("README.md", "# A\n## Upgrading\n\nrm -r skills/brew-tea"),
        ("README.md", "`brew-tea-fast`, `cold-brew-tea`, `brew-tea.md` and `other:brew-tea`"),
        ("README.md", "https://example.com/skills/brew-tea"),
        ("README.md", "A brew-tea moment, with `fix-bike`."),
        ("docs/roles.md", "- brew-tea (a helper)\n- wash-up (another)"),
        ("docs/solutions/slow-tea.md", "The cause was in `brew-tea`."),
        ("README.md", "There is no separate `brew-tea` any more."),
        ("skills/more/SKILL.md", "Name them so: `brew-tea`, `wash-up`.\n\n```\nbrew-tea/\n```"),
        ("tools/cli.js", "case 'brew-tea':"),
        ("logo.png", b"\0`brew-tea`"),
    ],
)
def test_what_is_no_use_of_the_old_name(house, path, text):
    house.write(path, text)
    house.branch()
    rename(house, "brew-tea", "steep-tea")
    assert found(house) == []


def test_a_name_of_one_word_counts_only_as_a_skills(house):
    house.write("docs/prose.md", "Take notes. Keep `notes` short, in docs/notes.")
    house.write("docs/list.md", "- **fix-bike**: bikes\n- **notes**: notes\n")
    house.write("docs/call.md", "Run `/notes`, twice: run /notes.")
    house.branch()
    house.remove("skills/notes")
    call, listed = found(house)
    assert (call["path"], listed["path"]) == ("docs/call.md", "docs/list.md")
    assert "`notes` was removed" in call["message"]
    assert "1 more place" in call["fix"]


def test_a_folder_of_skills_keeps_its_name_without_a_skill_file(house):
    house.skill("tea-set", version=None)
    house.skill("pour", under="skills/tea-set", version=None)
    house.write("README.md", "See `tea-set/pour`, in `skills/tea-set`.\nRun /tea-set.")
    house.branch()
    house.git("rm", "-q", "skills/tea-set/SKILL.md")
    (finding,) = found(house)
    assert finding["line"] == 2


def test_a_name_that_lives_on_is_not_stale(house):
    house.write("README.md", "Run /brew-tea.")
    house.branch()
    house.remove("skills/brew-tea")
    house.write("commands/brew-tea.md", "Brew.")
    assert found(house) == []


def test_a_skill_that_moved_to_another_plugin_leaves_its_prefix(house):
    house.write("README.md", "Run /brew-tea.\nRun /house:brew-tea.")
    house.branch()
    house.write(".claude-plugin/plugin.json", {"name": "house"})
    house.write("galley/.claude-plugin/plugin.json", {"name": "galley"})
    house.write("galley/skills/brew-tea/SKILL.md", house.read("skills/brew-tea/SKILL.md"))
    house.remove("skills/brew-tea")
    (finding,) = found(house)
    assert finding["line"] == 2
    assert "`house:brew-tea` is now `galley:brew-tea`" in finding["message"]


def test_a_skill_that_the_installer_now_fetches_is_not_gone(house):
    house.write("README.md", "Run /brew-tea.")
    house.write("install.sh", 'OURS="brew-tea fix-bike"\n')
    house.branch()
    house.remove("skills/brew-tea")
    house.write("install.sh", 'OURS="fix-bike"\nTHEIRS="brew-tea"\n')
    assert found(house) == []


def test_one_stale_name_is_reported_once(house):
    house.skill("fix-bike", version=None, body="Use house:brew-tea.\nThen run /brew-tea.")
    house.skill("plan-trip", version=None, body="Read [it](../brew-tea/SKILL.md).")
    house.write(".claude/settings.json", {"permissions": {"allow": ["Skill(house:brew-tea)"]}})
    house.branch()
    rename(house, "brew-tea", "steep-tea")
    places = [".claude/settings.json", "skills/fix-bike/SKILL.md", "skills/plan-trip/SKILL.md"]
    for command in ("check", "versions"):
        findings = house.data(command).findings
        assert sorted(f["path"] for f in findings if "brew-tea" in f["message"]) == places


def test_a_hook_reads_what_is_staged(house):
    house.write("README.md", "Run /brew-tea.")
    house.branch()
    house.git("rm", "-rq", "skills/brew-tea")
    house.write("README.md", "Nothing.")
    assert found(house) == []
    assert len(found(house, "versions", "--hook")) == 1


def test_git_is_started_no_more_often_for_many_names(project, monkeypatch):
    for number in range(220):
        project.skill(f"old-{number}", f"Does {number}.", version=None, body=f"Body {number}.")
        project.write(f"docs/{number}.md", f"Run /old-{number}.")
    project.branch()
    started = []
    start = subprocess.Popen.__init__
    monkeypatch.setattr(
        subprocess.Popen, "__init__", lambda *a, **k: started.append(a) or start(*a, **k)
    )

    def processes(removed):
        for number in removed:
            project.remove(f"skills/old-{number}")
        started.clear()
        assert len(found(project)) == removed.stop
        return len(started)

    assert processes(range(2)) == processes(range(2, 210))


LISTS = {
    "README.md": "".join(f"| [{name}](skills/{name}) | Does it |\n" for name in NAMES),
    "scripts/install.sh": f"for skill in {' '.join(NAMES)}; do :; done\n",
}


@pytest.mark.parametrize("path", LISTS)
def test_a_list_of_all_siblings_is_told_of_a_new_one(house, path):
    house.write(path, LISTS[path])
    house.branch()
    house.skill("bake-bread", "Bakes.")
    (finding,) = found(house)
    assert finding["path"] == path
    assert "all 4 siblings of the new skill `bake-bread`" in finding["message"]
    house.write(path, LISTS[path] + "bake-bread\n")
    assert found(house) == []


@pytest.mark.parametrize(
    ("path", "text", "new"),
    [
        ("README.md", "`brew-tea`, `fix-bike` and `plan-trip`. Take notes.", "bake-bread"),
        ("CHANGELOG.md", LISTS["README.md"], "bake-bread"),
        ("README.md", LISTS["README.md"], "_template"),
        ("README.md", LISTS["README.md"], "group/bake-bread"),
    ],
)
def test_what_need_not_list_a_new_skill(house, path, text, new):
    house.write(path, text)
    house.branch()
    house.skill(new, "Bakes.")
    assert found(house) == []
