"""Each further piece of input costs what the last did, counted in lines run and bytes held."""

import json
import sys
import tracemalloc

import pytest

from skill_evals.documents.json_reader import JsonDocument
from skill_evals.documents.source import Source
from skill_evals.documents.yaml.positions import positions
from skill_evals.truth.snippets import sql_text
from tests.support import case, skill_text

SKILL = "skills/pdf/SKILL.md"
BROKEN_LINK = "[a](references/b.md)"
TRUTH = ".test/skills/pdf/ground_truth.yaml"


def repeated(template, times):
    return "".join(template.replace("@", f"{number:04}") for number in range(times))


def lines_run(work):
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


def growth(prepare, step):
    """What a third `step` of input costs over the second. `prepare` gives the work for a size."""
    prepare(3 * step)()  # imports, and what is remembered
    first, second, third = (lines_run(prepare(times * step)) for times in (1, 2, 3))
    return (third - second) / (second - first)


def suppressions(size):
    lines = repeated("# skill-evals: ignore unknown-key\nkey@: value\n", size)
    return {SKILL: skill_text("pdf", extra=lines)}


def overrides(size):
    table = '[[overrides]]\npaths = ["skills/a@/"]\nrules = { link-broken = "warning" }\n'
    names = repeated("a@ ", size).split()
    skills = {f"skills/{name}/SKILL.md": skill_text(name, body=BROKEN_LINK) for name in names}
    return {"skill-evals.toml": repeated(table, size), **skills}


def extra_keys(size):
    config = f"extra-keys = {json.dumps(repeated('own@ ', size).split())}"
    return {"skill-evals.toml": config, SKILL: skill_text("pdf", extra=repeated("k@: 1\n", size))}


def quotations(size):
    return {SKILL: skill_text("pdf", body=repeated("> # Title\ntext\n", size))}


def repairs(size):
    body = repeated("[a](references/A.md) @\nline @\n", size)
    return {SKILL: skill_text("pdf", body=body), "skills/pdf/references/a.md": "Text."}


def long_description(size):
    cases = [case(word, word, ["pdf"]) for word in repeated("x@ ", size).split()]
    skill = skill_text("pdf", repeated("word@ ", size))
    return {SKILL: skill, "trigger-cases.json": {"cases": cases}}


def failing_truth(size):
    item = "- {id: c@, inputs: {prompt: p}, outputs: {response: a}, expectations: %s}\n"
    text = "test_cases:\n" + repeated(item % "{expected_facts: [b]}", size)
    return {SKILL: skill_text("pdf"), TRUTH: text}


@pytest.mark.parametrize(
    ("files", "command", "step"),
    [
        (suppressions, "lint --profile contract", 60),
        (overrides, "lint", 20),
        (extra_keys, "lint --profile contract", 25),
        (quotations, "lint --profile contract", 30),
        (repairs, "lint --diff", 60),
        (long_description, "route", 30),
        (failing_truth, "truth pdf --mode local", 40),
    ],
)
def test_a_command_costs_in_step_with_its_input(project, files, command, step):
    def work():
        assert project.run(*command.split(), "--no-cache").status in (0, 1)

    def prepare(size):
        if (project.root / "skills").exists():
            project.remove("skills")
        for path, content in files(size).items():
            project.write(path, content)
        return work

    assert growth(prepare, step) < 1.05


def test_so_does_finding_each_key_of_a_mapping_to_edit():
    def prepare(size):
        mapping = positions(repeated("key@: old\n", size))
        return lambda: [mapping.entry(key) for key in repeated("key@ ", size).split()]

    assert growth(prepare, 60) < 1.05


def test_findings_on_one_line_hold_no_copy_of_it_each(project):
    line = "metadata: {" + repeated(f"key@: {'x' * 200}, key@: y, ", 500) + "}"
    project.skill("pdf", extra=line)
    assert project.data("lint").rules.count("duplicate-key") == 500

    tracemalloc.start()
    try:
        project.run("lint")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert peak < 100 * len(line)


class CountingText(str):
    """A text that counts the calls which may go through all of it."""

    passes = 0

    def rstrip(self):
        self.passes += 1
        return super().rstrip()


def test_a_position_in_json_does_not_copy_the_file():
    text = CountingText(json.dumps(list(range(100))) + "\n")
    document = JsonDocument(Source(text))

    starts = [document.span([index]).start for index in range(100)]

    assert starts[:3] == [1, 4, 7]
    assert text.passes == 1


def test_a_dollar_quote_runs_to_its_own_tag_if_it_has_one():
    tokens = [token[:2] for token in sql_text.tokens("$a$ $b$;$c$ $b$ $$ x")]

    assert tokens == [
        ("sign", "$"),
        ("word", "a"),
        ("sign", "$"),
        ("string", "$b$;$c$ $b$"),
        ("open", "$$ x"),
    ]


def test_a_config_key_of_too_many_parts_is_refused(project):
    project.skill("pdf")
    project.write("skill-evals.toml", "cache = true\n" + "a." * 100 + "a = 1\n")

    result = project.run("lint")

    assert result.status == 2
    assert "skill-evals.toml:2:1: this key is nested more than 100 levels deep" in result.err


@pytest.mark.parametrize(
    "code",
    [
        'def f():\n    """\n    ' + "-" * 80 + '\n    Loads a table.\n    """',
        'text = """' + "\\d" * 80,
        "create table " * 5000,
    ],
    ids=["a docstring under a rule", "a string that is never closed", "no semicolons"],
)
def test_code_that_a_pattern_could_read_in_many_ways_is_scored(project, code):
    answer = f"```python\ndlt.read(name)\n{code}\n```"
    item = {"id": "a", "inputs": {"prompt": "p"}, "outputs": {"response": answer}}
    project.skill("pdf")
    project.write(TRUTH, {"test_cases": [item]})

    scores = project.data("truth", "pdf", "--mode", "local").json["cases"][0]["scores"]

    assert scores["no_hallucinated_apis"]["status"] == "fail"
