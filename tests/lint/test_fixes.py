"""`--fix` changes only what is certainly a path, or certainly a value's text."""

import difflib
import os
import random

import pytest
import yaml

from skill_evals.lint.rule import example
from skill_evals.lint.run import Linter

FILE = "skills/pdf-forms/SKILL.md"
BUNDLED = ("forms.md", "readme.md", "chart.js", "config.json", "scripts/fill.py")

# Each is written with `Fill` or `FORMS`, and fixed to `fill` or `forms`.
PATHS = [
    "Run [it](scripts/Fill.py) in the user's repository.",
    "Run `scripts/Fill.py`.",
    "Run ${CLAUDE_SKILL_DIR}/scripts/Fill.py on their form.",
    "See **FORMS.md** for more.",
]
PROSE = [
    "Draw it with Chart.js.",
    "See `Chart.js` for the API.",
    "Update the README.md in the repository that you work on.",
    "Keep `README.md` short.",
    "Their CONFIG.json holds the keys.",
    "Leave FORMS.md of the project alone.",
    "Get https://example.invalid/?file=scripts/Fill.py first.",
    "Done. <!-- was scripts/Fill.py -->",
    "```\ncat scripts/Fill.py\n```",
    "For example, `scripts/Fill.py`.",
]
IN_DOUBT = [
    "Read README.md first.",
    "Open CONFIG.json.",
    "Run scripts/Fill.py in the user's repository.",
    "Read FORMS.md from the customer.",
]
# A field as written, and as fixed.
TEXTS = {
    "description: Use when: asked": 'description: "Use when: asked"',
    "description: Use when: asked. # why": 'description: "Use when: asked." # why',
    "description: A: b\n  # one\n\n # two": 'description: "A: b"\n  # one\n\n # two',
    "description: Fill form #12  # why": 'description: "Fill form #12"  # why',
    "description: Post in #general": 'description: "Post in #general"',
    "description: Count the # of rows": 'description: "Count the # of rows"',
    "description: Sort #include lines. Use when asked": 'description: "Sort #include lines. Use when asked"',
    "description: [Beta] Fill: forms": 'description: "[Beta] Fill: forms"',
    "description: **Always** use: this": 'description: "**Always** use: this"',
}
FIELDS_IN_DOUBT = [
    "description: Fill forms # reword this",
    "description: Fill forms #reword",
    "description: Fill forms. #reword",
    "description: Fill forms to #TODO reword",
    "description: Fill forms  #12",
    "description: Use when: asked # reword this",
    "description: Use when: asked\n  #reword",
    "description: Use when: asked\n  # reword\n  and more",
    "description: Fill forms\n  Version: 1.0.0",
    'description: Fill forms\n  "owner": me',
    "description: Fill forms\n  X-Owner: me",
    "description: A: b\n  license:MIT",
    "description: Fill forms. license: MIT",
    "description:\n  short text: a\n  long text: b",
    "description:\n  en: Use when: asked",
    "description: &text Fill the forms",
    "description: !!str Use when: asked",
    "description: a\nwhen_to_use:\n  - A: b: c\n  - d",
    "description: a\ncompatibility: [git, curl",
    "description: a\nargument-hint: [a] [b] # optional",
    "description: a\nx: &v 1.10\nversion: *v",
]


@pytest.fixture
def skill(project):
    for name in BUNDLED:
        project.write(f"skills/pdf-forms/{name}", "")
    return project


def fixed(project, text):
    project.write(FILE, text)
    project.run("lint", "--fix")
    return project.read(FILE)


def respelt(line):
    return line.replace("Fill.py", "fill.py").replace("FORMS", "forms")


@pytest.mark.parametrize("line", PROSE)
def test_prose_is_no_finding(skill, line):
    skill.write(FILE, example(body=line))
    assert skill.data("lint").rules == []


@pytest.mark.parametrize("line", IN_DOUBT)
def test_a_name_in_doubt_is_reported_and_not_fixed(skill, line):
    assert fixed(skill, example(body=line)) == example(body=line)
    assert skill.data("lint").rules == ["path-case"]


def test_a_path_that_two_files_could_be_is_not_fixed(skill):
    skill.write("skills/pdf-forms/scripts/FILL.py", "")
    if len(os.listdir("skills/pdf-forms/scripts")) == 1:
        pytest.skip("this disk ignores letter case")
    assert fixed(skill, example(body=PATHS[0])) == example(body=PATHS[0])


def test_a_path_that_the_repository_has_as_written_is_left_alone(skill):
    skill.write("scripts/Fill.py", "")
    assert fixed(skill, example(body=PATHS[1])) == example(body=PATHS[1])


@pytest.mark.parametrize("field", FIELDS_IN_DOUBT)
def test_a_field_in_doubt_is_not_fixed(project, field):
    text = f"---\nname: pdf-forms\n{field}\n---\nBody.\n"
    assert fixed(project, text) == text


def test_comments_below_a_description_do_not_cut_it(project):
    project.write(FILE, example("description: Fill forms\n  # one\n  # two"))
    assert project.data("lint").rules == []


@pytest.mark.parametrize("seed", range(120))
def test_a_file_gets_its_certain_fixes_and_no_other_change(skill, seed):
    chance = random.Random(seed)
    others = {
        "# description: Old: text": None,
        "license: MIT  # see scripts/Fill.py": None,
        "metadata:\n  page: FORMS.md  # a: b": None,
        "argument-hint: [file]  # one": 'argument-hint: "[file]"  # one',
        "version: 1.10 # next": 'version: "1.10" # next',
    }
    fields = [chance.choice(list(TEXTS.items())), *chance.sample(list(others.items()), 3)]
    chance.shuffle(fields)
    lines = [(line, respelt(line)) for line in chance.sample(PATHS, 2)]
    lines += [(line, None) for line in chance.sample(PROSE + IN_DOUBT, 6)]
    chance.shuffle(lines)
    newline = chance.choice(["\n", "\r\n"])

    def text(pick):
        head, body = ([pick(pair) for pair in part] for part in (fields, lines))
        parts = ["---", "name: pdf-forms", *head, "---", "\n\n".join(body)]
        return "\n".join(parts).replace("\n", newline)

    after = fixed(skill, chance.choice(["", "\ufeff", newline]) + text(lambda pair: pair[0]))
    assert after == text(lambda pair: pair[1] or pair[0])
    assert isinstance(yaml.safe_load(after.split("---")[1])["description"], str)


def test_any_number_of_paths_is_fixed_in_one_round(project, monkeypatch):
    for number in range(300):
        project.write(f"skills/pdf-forms/references/p{number}.md", "")
    body = "".join(f"[a](references/P{number}.md)\n\n" for number in range(300))
    rounds = []
    hits = Linter.hits
    monkeypatch.setattr(Linter, "hits", lambda *given: rounds.append(1) or hits(*given))
    assert fixed(project, example(body=body)) == example(body=body.lower())
    assert len(rounds) == 3


def test_many_broken_links_get_their_suggestions_from_few_comparisons(project, monkeypatch):
    for number in range(100):
        project.write(f"skills/pdf-forms/references/Page_{number}.md", "")
    names = [f"{stem}{number}.md" for stem in ("pages_", "page-") for number in range(100)]
    project.write(FILE, example(body="".join(f"[a](references/{name})\n\n" for name in names)))
    searches = []
    search = difflib.get_close_matches

    def counted(word, known, **options):
        searches.append(len(known))
        return search(word, known, **options)

    monkeypatch.setattr(difflib, "get_close_matches", counted)
    findings = project.data("lint").findings
    assert findings[0]["fix"] == "Did you mean `Page_0.md`?"
    assert findings[-1]["fix"] == "Did you mean `Page_99.md`?"
    assert sum(searches) <= 21 * 100
