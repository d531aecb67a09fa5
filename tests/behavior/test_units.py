"""The graders, the settings and the hiding of secrets, on their own."""

import json
import random

import pytest
from markdown_it import MarkdownIt

from skill_evals.documents.loose_json import read_loosely
from skill_evals.harness.errors import AgentError, classify_error
from skill_evals.harness.judges.base import BadReplyError, read_verdicts
from skill_evals.harness.judges.record import JudgeRecord
from skill_evals.harness.scorers.checks import check_contains, check_flow, check_shape
from skill_evals.harness.settings import assignment, given, load_run_settings
from skill_evals.harness.skill_choice import chosen
from skill_evals.harness.transcript import Message, ToolCall, Transcript
from skill_evals.model.tools import tool_name
from skill_evals.suites.agent_case import AnswerFormat, Contains, Criterion, Scale, ToolFlow
from skill_evals.util.errors import UsageError
from skill_evals.util.secrets import Redactor, secrets_in

PIECES = [
    "```",
    "\n",
    '"',
    "\\",
    "@a",
    "</record-0>",
    "# x",
    " ",
    "é",
    "字",
    "word",
    "//",
    "/*",
    ",]",
    "<b>",
    "{",
    "\r",
]


def noise(rng):
    return "".join(rng.choices(PIECES, k=rng.randrange(12)))


def answered(text, *calls):
    return Transcript(
        "x",
        steps=[
            Message("user", "The request"),
            Message("assistant", "Early words"),
            *calls,
            Message("assistant", text),
        ],
    )


def call(native, **arguments):
    return ToolCall(tool_name(native), native, arguments)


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
    assert check_flow(ToolFlow(tuple(tools), ordered), answered("", *made)).passed == passes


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
        shape for shape in every if check_shape(AnswerFormat(shape), answered(answer)).passed
    ] == shapes.split()


def test_text_is_looked_for_in_the_final_answer_as_it_is_written():
    found = {
        text: check_contains(Contains(text), answered("Costs $5 (NET)")).passed
        for text in ("$5 (net)", "C.sts", "Early", "request")
    }
    assert found == {"$5 (net)": True, "C.sts": False, "Early": False, "request": False}


PLAIN, NEGATIVE, SCORED = (
    Criterion("a"),
    Criterion("a", False),
    Criterion("a", scale=Scale(0, 10, 5)),
)
RECORD = JudgeRecord(
    answered('Dear "Ada",\n**welcome** to the lighthouse. OK'), {"card.txt": b"Yours truly"}
)


def verdict(value=True, quote="welcome to the lighthouse", **more):
    return json.dumps({"verdicts": [{"id": 1, "value": value, "quote": quote, **more}]})


@pytest.mark.parametrize(
    ("criterion", "reply", "value"),
    [
        (PLAIN, f"Thinking {{aloud}}.\n```json\n{verdict()}\n```", True),
        (PLAIN, verdict(quote='dear \\"Ada\\",\\n**welcome'), True),
        (PLAIN, verdict(quote="Dear Ada ... the lighthouse"), True),
        (PLAIN, verdict(quote="Yours truly"), True),
        (PLAIN, verdict(quote="OK"), True),
        (PLAIN, verdict(False, ""), False),
        (SCORED, verdict(10), 10),
        *(
            (PLAIN, reply, None)
            for reply in (
                "",
                "PASS",
                verdict("true"),
                verdict(1),
                verdict(None),
                verdict(id=2),
                '{"verdicts": []}',
                verdict() + verdict(False),
            )
        ),
        *((PLAIN, verdict(quote=quote), None) for quote in ("", "...", "e", "welcome to the zoo")),
        (NEGATIVE, verdict(False, ""), None),
        *((SCORED, verdict(value), None) for value in (11, -1, True, "7", float("nan"))),
    ],
)
def test_a_verdict_needs_its_type_its_range_and_a_true_quote(criterion, reply, value):
    if value is None:
        with pytest.raises(BadReplyError):
            read_verdicts(reply, [criterion], RECORD)
    else:
        assert read_verdicts(reply, [criterion], RECORD)[0].value == value


def test_any_text_stays_data_in_the_record_the_markdown_and_the_stored_form():
    rng = random.Random(6)
    for _ in range(200):
        text = noise(rng)
        transcript = answered(text, ToolCall(noise(rng), "x", {"command": noise(rng)}, noise(rng)))
        first, *lines, last = JudgeRecord(transcript).fenced().split("\n")
        assert (last, json.loads(lines[-1]), "@" in "".join(lines)) == (
            first.replace("<", "</"),
            {"assistant": text},
            False,
        )
        assert Transcript.from_data(json.loads(json.dumps(transcript.to_data()))) == transcript
        kinds = {token.type for token in MarkdownIt().parse(transcript.to_markdown())}
        assert kinds == {"heading_open", "inline", "heading_close", "fence"}


def test_a_huge_result_is_cut_and_the_answer_is_not():
    fenced = JudgeRecord(
        answered("word " * 2000, ToolCall("bash", "Bash", {}, "x" * 5_000_000))
    ).fenced()
    assert (len(fenced) < 250_000, fenced.count("word "), "characters left out" in fenced) == (
        True,
        2000,
        True,
    )


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("pdf", "pdf"),
        ("**PDF-forms**.", "pdf-forms"),
        ("I pick pdf-forms here", "pdf-forms"),
        ("None.", None),
        ("Not pdf.\npdf-forms", "pdf-forms"),
        ("pdf or pdf-forms", ...),
        ("I would not load pdf", ...),
        ("Usage limit reached", ...),
    ],
)
def test_a_choice_is_one_name_or_a_fault(reply, choice):
    if choice is ...:
        with pytest.raises(AgentError):
            chosen(reply, ["pdf", "pdf-forms"])
    else:
        assert chosen(reply, ["pdf", "pdf-forms"]) == choice


@pytest.mark.parametrize(
    ("said", "status", "kind"),
    [
        ("Credit balance is too low", 400, "quota"),
        ("You exceeded your current quota", 429, "quota"),
        ("unexpected status 401 Unauthorized", None, "auth"),
        ("API key not valid", 400, "auth"),
        ("", 529, "overloaded"),
        ("line 404 of the file", None, "other"),
    ],
)
def test_faults_are_told_apart(said, status, kind):
    assert classify_error("x", said, status, "Log in.").kind == kind


def test_secrets_are_found_by_name_and_hidden_anywhere():
    env = {
        "MY_API_KEY": "a-long-secret+1",
        "apiKey": "b-long-secret",
        "SHORT_TOKEN": "true",
        "KEYBOARD": "international",
        "MAX_TOKENS": "100000000",
        "X_HEADERS": "Auth: Bearer c-long-secret",
    }
    hidden = Redactor(secrets_in(env)).data(
        {"k": [" ".join(env.values()), "sk-ant-" + "x" * 30], "n": 1}
    )
    assert hidden == {
        "k": ["[hidden] [hidden] true international 100000000 Auth: Bearer [hidden]", "[hidden]"],
        "n": 1,
    }
    assert Redactor(["a-long-secret"]).content(b"\xff\0a-long-secret") == b"\xff\0[hidden]"


def test_an_agents_settings_may_have_comments_and_trailing_commas(project):
    rng = random.Random(7)
    for _ in range(100):
        data = {noise(rng): [noise(rng)]}
        text = f'// a "note"\n{json.dumps(data)[:-2]}, /* more */ ],}}'
        assert read_loosely(str(project.write("settings.json", text))) == data


def test_each_source_of_settings_beats_the_one_before(project, monkeypatch):
    def turns(*later):
        return load_run_settings(*later).max_turns

    assert turns() == 8
    project.write(
        "skill-evals.toml",
        '[test]\nmax-turns = 1\njudge-model = "m"\njudge = { vendor = "openai" }\n',
    )
    assert turns() == 1
    project.write(
        "skilltest.yaml", "max_turns: 2.0\nplatforms: [codex, gemini/pinned]\nmodels: [a, b]\n"
    )
    assert (turns(), type(turns())) == (2, int)
    monkeypatch.setenv("SKILLTEST_MAX_TURNS", "3")
    assert turns() == 3
    monkeypatch.setenv("SKILL_EVALS_TEST_MAX_TURNS", "4")
    assert (
        turns(),
        turns(assignment("max_turns=5")),
        turns(assignment("max_turns=5"), given("flag", {"max_turns": 6})),
        turns(assignment("max_turns=null")),
    ) == (4, 5, 6, 8)
    monkeypatch.setenv("SKILLTEST_JUDGE_BASE_URL", "http://127.0.0.1:1")
    settings = load_run_settings(
        assignment("judge.strict_json=false"),
        assignment("allow=shell, web"),
        assignment("judge_model=4"),
    )
    assert (settings.judge.vendor, settings.judge.base_url, settings.judge.strict_json) == (
        "openai",
        "http://127.0.0.1:1",
        False,
    )
    assert (settings.allow, settings.judge_model, [agent.label for agent in settings.agents]) == (
        ("shell", "web"),
        "4",
        ["codex/a", "codex/b", "gemini/pinned"],
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "spy: true\nmax_turn: 3",
            "skilltest.yaml:2:11: max_turn is not a known key. Did you mean `max_turns`?",
        ),
        ("jobs: 0", "skilltest.yaml:1:7: jobs is `0`. Make it at least 1."),
        (
            "platforms: [claude]",
            "skilltest.yaml:1:12: `claude` is no agent that can be run. Did you mean `claude-code`?",
        ),
        ("judge: {vendor: openai}", "a judge by API needs a model"),
        ("mocks: [{match: {pattern: '('}}]", "mocks[0].match.pattern is not a regular expression"),
        ("format_version: 2", "Upgrade skill-evals"),
        ("- a", "no table of settings"),
        ("a: [", "skilltest.yaml:1:"),
    ],
)
def test_a_bad_setting_names_its_source(project, text, said):
    project.write("skilltest.yaml", text)
    with pytest.raises(UsageError) as raised:
        load_run_settings()
    assert said in str(raised.value)


def test_a_bad_variable_or_flag_is_named(project, monkeypatch):
    project.skill("a")
    assert (
        "--agent: `cursor` is no agent that can be run"
        in project.run("test", "a", "--agent", "cursor").err
    )
    assert "--set: nope is not a known key" in project.run("test", "a", "--set", "nope=1").err
    monkeypatch.setenv("SKILLTEST_JOBS", "many")
    assert "SKILLTEST_JOBS: jobs is" in project.run("test", "a").err
