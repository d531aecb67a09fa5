"""Bad cases, the published schemas, typing, and the judges that are no agent."""

import dataclasses
import json
import os
import re
import sys

import pytest

from skill_evals import sdk
from skill_evals.documents.schema import schema_of
from skill_evals.harness.settings import RunSettings
from skill_evals.sdk import TestCase, boolean, called, numeric, run_skill, stub
from skill_evals.sdk.case import BooleanEval, NumericEval
from skill_evals.sdk.schemas import published
from tests.agents.cases import greeter
from tests.agents.isolation import KEY
from tests.agents.model import Status
from tests.support import ROOT

HEAD = "skill: skills/greeter\ninput: Hi\n"
EVALS = "evals: [{type: boolean, criterion: ok}]\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEAD + "evals: []", "3:8: evals is empty"),
        (HEAD + EVALS + "mock: []", "4:7: mock is not a known key. Did you mean `mocks`?"),
        (
            HEAD + "evals:\n  - type: bool\n",
            '4:11: evals[0].type is `"bool"`. Did you mean `boolean`?',
        ),
        (
            HEAD + "evals:\n  - {type: numeric, criterion: x, min: 0, max: 5, threshold: 7}",
            "4:62: evals[0].threshold is off the scale",
        ),
        (
            HEAD + "evals:\n  - {type: numeric, criterion: x, min: 0, max: 5}",
            "4:5: evals[0] has no `threshold`",
        ),
        (
            HEAD + "evals: [{type: called, mock: psh}]\nmocks: [{name: push, match: {tool: bash}}]",
            "3:30: evals[0].mock is `psh`, which names no mock. Did you mean `push`?",
        ),
        (HEAD + EVALS + "mocks: [{match: {}, deny: x}]", "mocks[0].match is empty"),
        (
            HEAD + EVALS + "mocks: [{match: {tool: bash}, deny: x, stub: y}]",
            "mocks[0] has both `stub` and `deny`",
        ),
        (
            HEAD + EVALS + "mocks: [{match: {tool: read}, stub: y}]",
            "Only a shell command can be stubbed",
        ),
        (
            HEAD + EVALS + "mocks: [{match: {input: {command: {pattern: '('}}}}]",
            "mocks[0].match.input.command.pattern is not a regular expression",
        ),
        (
            HEAD + EVALS + "mocks: [{match: {tool: bash}, stub: [{output: x, exit_code: 256}]}]",
            "Make it at most 255",
        ),
        (
            "skill: nowhere\ninput: Hi\n" + EVALS,
            "1:8: skill is `nowhere`, where there is no SKILL.md",
        ),
        ("input: a: b", "case.yaml:1:"),
        ("", "the top level is `null`"),
    ],
)
def test_a_bad_file_is_a_usage_error_with_its_line_and_field(project, text, said):
    greeter(project)
    project.write("case.yaml", text)
    with pytest.raises(sdk.SkilltestUsageError) as raised:
        run_skill("case.yaml")
    assert str(raised.value).startswith("case.yaml:"), raised.value
    assert said in str(raised.value)
    assert project.run("test", "case.yaml").status == 2


@pytest.mark.parametrize(
    ("evals", "said"),
    [
        ([], "evals is empty"),
        ([boolean("")], "evals[0].criterion is empty"),
        ([numeric("x", min=5, max=5, threshold=5)], "evals[0].max is not above `min`"),
        ([called(stub("x", output="y"))], "not in `mocks`"),
        ([called("x")], "names no mock"),
        (["it is polite"], "Make it an object"),
    ],
)
def test_a_bad_case_in_code_points_to_where_it_was_built(project, evals, said):
    greeter(project)
    with pytest.raises(sdk.SkilltestUsageError) as raised:
        run_skill(TestCase("skills/greeter", "Hi", evals))
    assert re.search(
        rf"test_input.py:{raised.tb.tb_lineno}:1: .*{re.escape(said)}", str(raised.value)
    )


@pytest.mark.parametrize(
    "build",
    [
        sdk.spy,
        lambda: sdk.spy(contains=""),
        lambda: sdk.spy(pattern="("),
        lambda: stub("x"),
        lambda: stub("x", exit_code=1),
        lambda: stub("x", output="a", responses=["b"]),
        lambda: stub("x", responses=[]),
        lambda: stub("x", responses="abc"),
        lambda: stub("x", responses=[{"out": "a"}]),
        lambda: sdk.deny("x", message=""),
        lambda: sdk.rewrite("x", input={}),
        lambda: sdk.contains(""),
        lambda: run_skill(42),
        lambda: run_skill("."),
        lambda: run_skill("absent.yaml"),
    ],
)
def test_a_bad_builder_or_call_is_a_usage_error(project, build):
    with pytest.raises(sdk.SkilltestUsageError):
        build()


def test_the_published_schemas_have_not_drifted_from_the_code():
    for name, text in published().items():
        assert json.loads((ROOT / "references" / name).read_text()) == json.loads(text), (
            "run python -m skill_evals.sdk.schemas references"
        )

    def fields(kind):
        return {field.name for field in dataclasses.fields(kind) if field.init}

    case = schema_of("skilltest-case")["properties"]
    forms = [set(form["then"]["properties"]) for form in case["evals"]["items"]["allOf"]]
    assert set(case) - {"$schema", "format_version", "tags"} == fields(TestCase)
    assert set(case["user"]["properties"]) == fields(sdk.SimulatedUser)
    assert forms[:3] == [fields(BooleanEval), fields(NumericEval), fields(sdk.MockRefEval)]
    settings = set(schema_of("test-settings")["properties"]) - {"$schema", "format_version"}
    assert settings == set(sdk.Config.model_fields) == set(sdk.ConfigOverrides.__annotations__)
    assert settings - {"platforms", "models", "provider"} == fields(RunSettings) - {
        "agents",
        "chosen",
    }
    numbers = {key: value for key, value in sdk.Config() if type(value) in (int, float, bool)}
    assert numbers == {key: getattr(RunSettings, key) for key in numbers}
    assert schema_of("skilltest-case")["$defs"] == schema_of("test-settings")["$defs"]


def test_the_python_of_the_manual_passes_mypy_and_a_wrong_call_does_not(project, monkeypatch):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python-tests.md").read_text())
    project.write(
        "test_mine.py",
        "\n\n".join([*blocks, 'wrong = numeric("x", min=0, max=1, threshold="high")\n']),
    )
    monkeypatch.setenv("MYPYPATH", str(ROOT))
    lines = project.process(
        "-m", "mypy", "--strict", "--follow-imports=silent", "test_mine.py"
    ).out.splitlines()
    assert len(lines) == 2, lines
    assert '"threshold"' in lines[0]


@pytest.mark.parametrize(
    ("vendor", "path", "form"),
    [
        ("anthropic", "/v1/messages", "output_config"),
        ("openai", "/v1/chat/completions", "response_format"),
    ],
)
def test_a_vendors_api_judges_and_plays_the_user(bare_lab, monkeypatch, vendor, path, form):
    greeter(bare_lab)
    url = os.environ.pop(f"{vendor.upper()}_BASE_URL")
    monkeypatch.setenv("JUDGE_KEY", f"judge-{KEY}")
    settings = {
        "command": ["echo", "Hello"],
        "judge": {"kind": "api", "vendor": vendor, "base_url": url, "api_key_env": "JUDGE_KEY"},
    }
    case = TestCase(
        "skills/greeter",
        "Hi",
        [boolean("It says `Hello`"), boolean("It says `Bye`")],
        user=sdk.user("curt", max_turns=2),
    )

    def run():
        return run_skill(case, judge_model="small", config_overrides=settings).runs[0]

    made = run()
    assert [outcome.passed for outcome in made.evals] == [True, False]
    assert made.transcript.messages[2].content == "Go on."
    assert made.usage.input_tokens == 2000
    assert [
        (r.path, r.model, form in r.body, f"judge-{KEY}" in str(r.headers))
        for r in bare_lab.model.requests
    ] == [(path, "small", False, True), (path, "small", True, True)]
    for reply, error in (
        (Status(401, f"bad judge-{KEY}"), sdk.SkilltestAuthError),
        (Status(404), sdk.SkilltestModelNotFoundError),
        ("Sure!", sdk.SkilltestProtocolError),
    ):
        bare_lab.judge = lambda request, reply=reply: reply
        with pytest.raises(error) as raised:
            run()
        assert KEY not in str(raised.value)
    monkeypatch.setitem(sys.modules, vendor, None)
    with pytest.raises(sdk.SkilltestUsageError, match=r"\[judges\]"):
        run()


PROVIDER = """
import json, sys
asked = json.load(sys.stdin)
said = " ".join(m["content"] for m in asked["messages"] if m["role"] == "assistant")
if asked["op"] == "respond":
    reply = {"message": f"{asked['skill']['name']} on {asked['platform']} {asked.get('session')}", "session_id": "s1"}
elif asked["op"] == "user":
    reply = {"message": asked["persona"], "stop": "s1" in said}
else:
    reply = {"value": int(asked["criterion"]) if asked["kind"] == "numeric" else asked["criterion"] in said, "reason": "counted"}
print(json.dumps(reply | {"usage": {"cost_usd": 0.5}}))
"""


def test_a_provider_program_of_skilltests_protocol_still_works(bare_lab, monkeypatch):
    greeter(bare_lab)
    bare_lab.write("provider.py", PROVIDER)
    monkeypatch.setenv(sdk.ENV_PROVIDER, f"{sys.executable} provider.py")
    case = TestCase(
        "skills/greeter",
        "Hi",
        [boolean("greeter on demo s1"), numeric("3", min=0, max=5, threshold=4)],
        user=sdk.user("curt"),
    )
    (run,) = run_skill(case, platforms=["demo"]).runs
    assert run.platform == "demo"
    assert run.turns == 2
    assert [outcome.passed for outcome in run.evals] == [True, False]
    assert run.usage == sdk.Usage(cost_usd=3)
    with pytest.raises(sdk.SkilltestProtocolError, match="not a number from 0 to 5"):
        run_skill(TestCase("skills/greeter", "Hi", [numeric("9", min=0, max=5, threshold=4)]))
    with pytest.raises(sdk.SkilltestSpawnError):
        run_skill(case, provider=["no-such-provider"])
