import json
import random

import pytest

from skill_evals.lint.rule import example

FILE = "skills/pdf-forms/SKILL.md"
MANIFEST = ".claude-plugin/plugin.json"
HOOKS = "hooks/hooks.json"
RUN = {"type": "command", "command": "make check"}


def on(event="PreToolUse", handler=RUN, **group):
    return {event: [{"hooks": [handler], **group}]}


@pytest.fixture(params=[FILE, HOOKS, MANIFEST])
def lint(project, request):
    """Lints hooks in each place where they may be written."""

    def run(hooks):
        place = request.param
        project.write(FILE, example(*([f"hooks: {json.dumps(hooks)}"] if place == FILE else [])))
        project.write(MANIFEST, {"name": "p", "hooks": hooks if place == MANIFEST else {}})
        project.write(HOOKS, {"hooks": hooks if place == HOOKS else {}})
        project.write(".mcp.json", {"db": {}})
        result = project.data("lint")
        assert {finding["path"] for finding in result.findings} <= {place}
        return result

    return run


@pytest.mark.parametrize(
    ("hooks", "says"),
    [
        ({"PreToolUse": [RUN]}, "has no `hooks`"),
        ({"Stop": "make check"}, "not a list"),
        ({"hooks": on()}, "one `hooks` too many"),
        (on(handler={"command": "make"}), "has no `type`"),
        (on(handler={"type": "prompt"}), "has no `prompt`"),
        (on(handler=RUN | {"timeout": "5"}), "not a number"),
        (on(matcher=["Edit"]), "is a list"),
    ],
)
def test_a_malformed_hook_is_an_error(lint, hooks, says):
    [finding] = lint(hooks).findings
    assert finding["rule"] == "hooks-invalid"
    assert finding["severity"] == "error"
    assert says in finding["message"]


@pytest.mark.parametrize(
    ("hooks", "fix"),
    [
        (on("preToolUse"), "`PreToolUse`"),
        (on(matcher="edit|Write"), "`Edit`"),
        (on(matcher="Edit Write"), "`Edit|Write`"),
        (on(matcher="Bash(git commit *)"), "`if`"),
        (on(matcher="*.py"), "`.*`"),
        (on(matcher="mcp__github"), "`mcp__github__.*`"),
        (on(matcher="mcp__db__.*"), "`mcp__plugin_p_db`"),
        (on("Stop", RUN | {"if": "Bash(git *)"}), "Remove it"),
    ],
)
def test_a_hook_that_never_runs(lint, hooks, fix):
    [finding] = lint(hooks).findings
    assert finding["severity"] == "warning"
    assert fix in finding["fix"]


@pytest.mark.parametrize(
    "matcher",
    ["", "*", "Edit, Write", "Bash|bash", "^Notebook.*", "Task(Create|Update)", "Edit(s)?"],
)
def test_sound_hooks(lint, matcher):
    handler = RUN | {"timeout": 1.5, "once": True, "note": [], "if": "Bash(git *)"}
    assert lint(on(matcher=matcher, handler=handler) | on("SessionStart", matcher="a")).rules == []


def test_no_shape_is_a_crash(lint):
    rng = random.Random(14)
    keys = ["PreToolUse", "Stop", "hooks", "matcher", "type", "command", "args", "if", "shell"]

    def value(depth):
        if depth == 0 or rng.random() < 0.15:
            return rng.choice([None, 1, True, "", "command", "./a.sh", [], {}])
        if depth % 2:
            return {key: value(depth - 1) for key in rng.sample(keys, 5)}
        return [value(depth - 1)]

    for _ in range(25):
        assert lint(value(5)).status in (0, 1)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (json.dumps(on()), "not under a key `hooks`: Claude Code would load nothing"),
        ('{"hooks": {},}', "no comma"),
        ('\ufeff{"hooks": {}}', "byte-order mark"),
        ('{"hooks": []}', "not a mapping"),
        ('{"hooks": {"Stop": [], "Stop": []}}', "repeats"),
    ],
)
def test_the_file_of_a_plugin_with_no_skills(project, text, says):
    project.skill("a")
    project.write(f"p/{MANIFEST}", {"name": "p"})
    project.write(f"p/{HOOKS}", text)
    for words in ((), ("--hook", f"p/{HOOKS}")):
        [finding] = project.data("lint", *words).findings
        assert says in finding["message"]
    assert project.data("lint", "--agent", "codex").findings == []


def test_the_hooks_of_another_agent_are_left_alone(project):
    project.skill("a")
    project.write(".cursor-plugin/plugin.json", {"name": "p"})
    project.write(HOOKS, {"version": 1, "hooks": {"stop": [{"command": "./a.sh"}]}})
    assert project.data("lint").findings == []
    project.write(MANIFEST, {"name": "p"})
    assert project.data("lint").findings == []
