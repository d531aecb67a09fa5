"""Annotations, as the runner of GitHub Actions takes them."""

from urllib.parse import unquote

import pytest

from skill_evals.model.document import Document
from skill_evals.model.findings import Finding
from skill_evals.reports import write


def lint(project, errors, warnings):
    for number in range(warnings):
        project.skill(f"a{number}", extra="licence: MIT")
    for number in range(errors):
        project.skill(f"z{number}", body="See [it](references/gone.md).")
    return project.run("lint", "--format", "github").out.splitlines()


def message_of(command):
    return unquote(command.split("::", 2)[2])


def test_the_log_alone_tells_where_each_finding_is(project):
    error, warning, _ = lint(project, errors=1, warnings=1)
    assert message_of(error).startswith("skills/z0/SKILL.md:6: the link to ")
    assert message_of(warning).startswith("skills/a0/SKILL.md:5: no agent knows ")


def test_the_gravest_come_first_and_the_overflow_is_counted(project):
    *commands, overflow, verdict = lint(project, errors=12, warnings=11)
    assert [line.split()[0] for line in commands] == ["::error"] * 12 + ["::warning"] * 11
    assert overflow.endswith("Only in this log: 2 errors and 1 warning.")
    assert verdict.startswith("Failed: 12 errors")


def test_ten_of_a_level_are_no_overflow(project):
    assert len(lint(project, errors=10, warnings=10)) == 21


@pytest.mark.parametrize("character", ["x", "😀", "%", "\n", "\x1b", "\udc80"])
def test_a_long_message_gives_way_to_its_fix(project, character):
    finding = Finding("rule", "error", None, "a.md", 3, 1, character * 5000, "Fix it.")
    command, _ = write(Document("", "FAIL", "", findings=[finding]), "github").splitlines()
    message = message_of(command)
    assert message.startswith("a.md:3: ")
    assert message.endswith("...\nFix it.")
    assert len(message.encode("utf-16-le")) // 2 in (4095, 4096)
