"""The scorers that need no judge."""

import pytest

from skill_evals.harness.transcript import Message
from skill_evals.suites.checks import AnswerFormat, Contains, Matches, RunPart, ToolFlow
from skill_evals.suites.patterns import Pattern
from tests.harness.support import answered, call, score


@pytest.mark.parametrize(
    ("tools", "ordered", "passes"),
    [
        (["Read", "run_shell_command", "write_file"], True, True),
        (["write", "read"], False, True),
        (["write", "read"], True, False),
        (["bash", "bash", "bash", "bash"], True, False),
        (["Bash(git status:*)", "grep"], False, True),
        (["bash(git push)"], False, False),
        (["edit"], False, False),
        (["skill"], False, False),
        (["lookup"], False, True),
    ],
)
def test_flow(tools, ordered, passes):
    made = [
        call("Bash", command="cat a.txt"),
        call("Bash", command="git status && rg x 2>/dev/null"),
        call("mcp__db__lookup"),
        call("Bash", command="cat > b.txt <<E\nx\nE"),
    ]
    assert score(ToolFlow(tuple(tools), ordered), answered("", *made)).passed == passes


@pytest.mark.parametrize(
    ("answer", "shapes"),
    [
        ("Plain words, 2 * 3.", "text"),
        ('{"a": 1}', "json"),
        ("```json\n[1]\n```", "json code"),
        ("42", "text"),
        ('Here: {"a": 1}', "text"),
        ("# Title", "text markdown"),
        ("a | b\n--|--\n1 | 2", "text markdown table"),
        ("a | b", "text"),
        ("```\na | b\n--|--\n```", "markdown code"),
        ("", ""),
    ],
)
def test_formats(answer, shapes):
    every = ("text", "json", "markdown", "table", "code")
    assert [
        shape for shape in every if score(AnswerFormat(shape), answered(answer)).passed
    ] == shapes.split()


def test_text_is_looked_for_in_all_of_the_answer_as_it_is_written():
    found = {
        text: score(Contains(text), answered("Costs $5 (NET)")).passed
        for text in ("$5 (net)", "C.sts", "Early", "request")
    }
    assert found == {"$5 (net)": True, "C.sts": False, "Early": True, "request": False}


def test_the_evidence_shows_the_match_after_letters_that_case_folding_lengthens():
    found = score(Contains("needle"), answered("ß" * 100 + "NEEDLE" + "x" * 100))
    assert found.passed
    assert found.evidence == '"' + "ß" * 40 + "NEEDLE" + "x" * 40 + '"'


@pytest.mark.parametrize(("text", "answer"), [("istanbul", "In İstanbul"), ("ISPARTA", "ısparta")])
def test_a_turkish_i_is_an_i(text, answer):
    assert score(Contains(text), answered(answer)).passed


def test_the_answer_spans_turns_only_with_a_simulated_user():
    transcript = answered("The password")
    transcript.steps += [Message("user", "Thanks"), Message("assistant", "Welcome")]

    assert not score(Contains("password"), transcript).passed
    assert score(Contains("password"), transcript, spans_turns=True).passed


def test_a_grader_that_names_the_last_message_gets_only_that():
    assert not score(Matches(Pattern("Early"), RunPart("last_message")), answered("Late")).passed


def test_what_the_model_says_of_a_command_is_not_the_command():
    status = call("Bash", command="git status", description="Look before git push")

    assert not score(ToolFlow(("bash(git push)",)), answered("Done", status)).passed
