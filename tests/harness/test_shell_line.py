"""Splitting a shell line, held against the shell itself."""

import random
import subprocess

import pytest

from skill_evals.harness.mocks.shell_line import commands_in

MESSAGE = 'git commit -m "$(cat <<\'EOF\'\nFix; it && "more" (now)\nEOF\n)"'


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("a && b || c; d\ne", ["a", "b", "c", "d", "e"]),
        ('a \'x; y\' "&& \\" z" \\; 2>&1 | b', ['a \'x; y\' "&& \\" z" \\; 2>&1 | b']),
        ("a |\n b &&\n c ${HOME}", ["a |\n b", "c ${HOME}"]),
        (f"{MESSAGE} && git push", [MESSAGE, "git push"]),
        *(
            (line, None)
            for line in (
                "(a; b)",
                "a & b",
                "a $(b; c)",
                'a "`b; c`"',
                "cat <<EOF\na; b\nEOF",
                "if a; then b; fi",
                "a # b; c",
                "a 'b; c",
                "[[ a && b ]]",
            )
        ),
    ],
)
def test_only_a_plain_list_is_split(line, commands):
    spans = commands_in(line)

    assert (spans and [line[start:end] for start, end in spans]) == commands


def test_each_command_in_a_subshell_does_what_the_line_did():
    def output(line):
        done = subprocess.run(["bash", "-c", line], capture_output=True, text=True, check=False)
        return done.stdout if not done.stderr else None

    rng = random.Random(18)
    pieces = ["a", " ", "'", '"', "\\", "\\\n", "#", "$'", "2>&1", " | cat ", "';'", '"&&"']
    pieces += [f"{joiner} echo " for joiner in (";", "&&", "||", "\n")] * 2
    tried = 0
    while tried < 60:
        line = "echo " + "".join(rng.choices(pieces, k=6)) + "z"
        spans = commands_in(line)
        if spans and len(spans) > 1 and (expected := output(line)):
            tried += 1
            wrapped = line
            for start, end in reversed(spans):
                wrapped = f"{wrapped[:start]}({wrapped[start:end]}){wrapped[end:]}"
            assert output(wrapped) == expected, line
