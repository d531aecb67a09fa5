import pytest

from skill_evals.catalog.lookup import selection_at
from skill_evals.check import watch
from skill_evals.check.run import CheckOptions
from skill_evals.lint.rule import example

SKILL = "skills/pdf-forms"
FILE = f"{SKILL}/SKILL.md"
PAGE = f"{SKILL}/references/fields.md"
DEAD = "See [the dates](dates.md)."


@pytest.fixture
def files(project):
    project.write(FILE, example(body="Read `references/fields.md`."))
    project.write(PAGE, "")
    project.write(f"{SKILL}/references/names.md", "")
    project.write(f"{SKILL}/scripts/fill.py", "")
    return project


@pytest.mark.parametrize(
    "text",
    [DEAD, "[a](../scripts/gone.py)", "See `references/gone.md`.", "[a](Names.md)"],
)
def test_a_dead_link_in_a_page(files, text):
    files.write(PAGE, f"# Fields\n\n{text}")
    [finding] = files.data("lint").findings
    assert finding["rule"] == "reference-link-broken"
    assert finding["path"] == PAGE
    assert finding["line"] == 3


@pytest.mark.parametrize(
    "text",
    [
        "[a](names.md#x) [b](references/names.md) [c](../SKILL.md) [d](fields.md) [e](url)",
        "See [the change](../../pull/205).",
        f"````md\n---\nname: sample\n---\n```sh\nls\n```\n{DEAD}\n````",
        f"# Fields\n## Example\n{DEAD}",
        "`references/log.md` records what you found.",
    ],
)
def test_what_is_fine_in_a_page(files, text):
    files.write(PAGE, text)
    assert files.data("lint").findings == []


def test_the_commands_of_a_page_are_checked(files):
    files.write(PAGE, "Run `python scripts/gone.py`.")
    [finding] = files.data("lint").findings
    assert finding["rule"] == "script-missing"
    assert finding["path"] == PAGE


@pytest.mark.parametrize(
    ("name", "link", "is_read"),
    [
        ("references/deep.md", "deep.md", True),
        ("references/my notes.md", "my%20notes.md", True),
        ("references/café.md", "café.md", True),
        ("guide.md", "${CLAUDE_SKILL_DIR}/guide.md", True),
        ("references/unused.md", "names.md", False),
        ("assets/report.md", "../assets/report.md", False),
        ("references/report-template.md", "report-template.md", False),
    ],
)
def test_pages_lead_to_other_pages(files, name, link, is_read):
    files.write(PAGE, f"[more]({link})")
    files.write(f"{SKILL}/{name}", DEAD)
    paths = [finding["path"] for finding in files.data("lint").findings]
    assert paths == ([f"{SKILL}/{name}"] if is_read else [])


@pytest.mark.parametrize(
    ("link", "now_at", "fix"),
    [
        ("dates.md", [f"{SKILL}/references/dates.md"], "Did you mean `references/dates.md`?"),
        ("dates.md", [f"{SKILL}/a/dates.md", "dates/dates.md"], "Did you mean `a/dates.md`?"),
        ("../../docs/dates.md", ["site/docs/dates.md"], "The repository has `site/docs/dates.md`"),
        ("../../docs/dates.md", ["a/docs/dates.md", "b/dates.md"], "has `a/docs/dates.md`"),
        ("dates.md", ["a/dates.md", "b/dates.md"], "Add the file"),
        ("dates.md", ["node_modules/a/dates.md"], "Add the file"),
        ("../gone/README.md", ["docs/README.md"], "Add the file"),
    ],
)
def test_the_fix_says_where_a_file_has_moved(project, link, now_at, fix):
    project.write(FILE, example(body=f"Read [it]({link})."))
    for path in now_at:
        project.write(path, "")
    [finding] = project.data("lint").findings
    assert fix in finding["fix"]


@pytest.mark.parametrize("target", ["names.md", "../../../docs/names.md"])
def test_a_commit_hook_sees_that_the_target_of_a_page_is_deleted(files, target):
    files.write("docs/names.md", "")
    files.write(PAGE, f"See [the names]({target}).")
    files.commit()
    files.git("rm", "-q", f"{SKILL}/references/{target}")
    assert files.data("lint", "--hook").rules == ["reference-link-broken"]


def test_a_baseline_covers_a_page_and_follows_its_skill(files):
    files.write(PAGE, DEAD)
    files.run("lint", "--write-baseline")
    (files.root / SKILL).rename(files.root / "skills/forms")
    files.edit("skills/forms/SKILL.md", "pdf-forms", "forms")
    assert files.data("lint").rules == []
    files.write("skills/forms/references/fields.md", f"{DEAD} And [more](more.md).")
    assert files.data("lint").rules == ["reference-link-broken"]


def test_a_baseline_that_has_a_sibling_link_as_a_missing_path_still_covers_it(project):
    project.write(FILE, example(body=DEAD))
    project.run("lint", "--write-baseline")
    project.edit("skill-evals-baseline.json", "link-broken", "path-missing")
    assert project.data("lint").rules == []


def test_a_team_that_silenced_missing_paths_gets_no_error_for_a_sibling_link(project):
    project.write(FILE, example(body=f"<!-- skill-evals: ignore path-missing -->\n{DEAD}"))
    assert project.data("lint").rules == []
    project.write(FILE, example(body=DEAD))
    project.write("skill-evals.toml", '[rules]\npath-missing = "off"')
    assert project.data("lint").rules == []


def test_watch_sees_a_page_change(files, monkeypatch):
    reports = watch.watch(lambda: selection_at(["."]), CheckOptions(("lint",)))
    assert next(reports).findings == ()
    files.write(PAGE, DEAD)
    monkeypatch.setattr(watch.time, "sleep", lambda _: pytest.fail("the edit was not seen"))
    assert [finding.rule for finding in next(reports).findings] == ["reference-link-broken"]
