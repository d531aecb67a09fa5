import json
import random

import pytest

from tests.support import case

FORM = "fill this form for my visa application"


@pytest.fixture
def catalog(project):
    project.catalog()
    return project


def script(project, *cases, flags=()):
    project.cases(*cases)
    return project.script("run_trigger_evals", "--cases", "trigger-cases.json", *flags)


def outcomes(result):
    return [(a["skill"], a["passed"]) for a in result.json["assertions"]]


def test_ranking(catalog):
    result = script(
        catalog,
        case("either", FORM, ["deploy", "pdf-forms"], ["spreadsheets"]),
        case("wrong", FORM, ["deploy"], ["pdf-forms"]),
        case("quiet", "thanks a lot", [], ["deploy"], type="negative"),
        case("loud", FORM, [], ["pdf-forms"]),
        case("nothing", "xylophone", ["commit-messages"]),
    )
    verdicts = [passed for _, passed in outcomes(result)]
    assert verdicts == [True, True, True, False, False, True, False, False]
    assert [a.get("winner", "-") for a in result.json["assertions"]][4:] == [
        "pdf-forms",
        "-",
        "-",
        None,
    ]
    summary = {"cases": 5, "assertions": 8, "passed": 4, "failed": 4, "mode": "ranking"}
    assert result.json["summary"] == {**summary, "known_hard_passed": 0, "known_hard_failed": 0}
    row = next(row for row in result.json["skills"] if row["skill"] == "pdf-forms")
    assert row == {
        "skill": "pdf-forms",
        "tp": 1,
        "fp": 2,
        "tn": 0,
        "fn": 0,
        "precision": 0.3333,
        "recall": 1.0,
        "f1": 0.5,
    }
    assert result.status == 1


def test_a_winner_needs_a_score_of_five_hundredths(catalog):
    padding = " ".join(f"zq{n}x" for n in range(200))
    (assertion,) = script(catalog, case("c", f"{padding} pods", ["deploy"])).json["assertions"]
    assert assertion["winner"] == "deploy"
    assert assertion["passed"] is False


def test_threshold_goes_by_the_type(catalog):
    kinds = ("implicit", "contextual", "explicit", "negative")
    cases = [case(kind, "scale the database", ["deploy"], type=kind) for kind in kinds]
    result = script(catalog, *cases, flags=["--threshold"])
    score = result.json["assertions"][0]["score"]
    assert 0.10 <= score < 0.30
    assert [passed for _, passed in outcomes(result)] == [
        score >= t for t in (0.10, 0.12, 0.20, 0.30)
    ]


def test_known_hard_never_fails_and_a_pass_is_pointed_out(catalog):
    result = script(
        catalog,
        case("hard", FORM, ["deploy"], known_hard=True),
        case("easy", FORM, ["pdf-forms"], known_hard=True),
    )
    counts = [
        result.json["summary"][k]
        for k in ("passed", "failed", "known_hard_passed", "known_hard_failed")
    ]
    assert result.status == 0
    assert counts == [0, 0, 1, 1]
    assert "`easy` is marked `known_hard`, and now passes" in result.err
    routed = catalog.data("route")
    assert routed.status == 0
    assert routed.rules == ["known-hard-passes"]


def test_skills_narrows_the_field_in_the_script_and_only_the_report_in_the_command(catalog):
    cases = (
        case("c", FORM + " in excel", ["spreadsheets"], ["deploy"]),
        case("d", "pods", ["deploy"]),
    )
    whole = script(catalog, *cases).json["assertions"][0]
    (alone,) = script(catalog, *cases, flags=["--skills", "spreadsheets"]).json["assertions"]
    assert whole["passed"] is False
    assert alone["passed"] is True
    assert alone["score"] == whole["score"]
    (reported,) = catalog.data("route", "--skills", "spreadsheets").json["routing"]["cases"]
    assert reported["winner"] == "pdf-forms"


def test_declared_triggers(catalog):
    catalog.skill(
        "paint", "Paints walls and doors.", extra="triggers: [paint the walls, zebra, scale pods]"
    )
    result = catalog.script("run_trigger_evals", "--from-triggers")
    assert result.json["summary"] == {
        "skills_with_triggers": 1,
        "assertions": 3,
        "passed": 1,
        "failed": 2,
    }
    assert [(a["routes"], a["collision_with"]) for a in result.json["assertions"]] == [
        (True, None),
        (False, None),
        (False, "deploy"),
    ]
    both = script(catalog, case("c", FORM, ["pdf-forms"]), flags=["--from-triggers"])
    assert both.status == 1
    assert both.json["declared_triggers"]["summary"]["failed"] == 2
    assert [(f["line"], f["column"]) for f in catalog.data("route").findings] == [(5, 29), (5, 36)]
    assert catalog.data("route", "--from-triggers").json["routing"]["cases"] == []


GOOD = case("good", FORM, ["pdf-forms"])


@pytest.mark.parametrize(
    ("bad", "says"),
    [
        (
            case("c", "p", ["pdf-form"]),
            "case `c` names `pdf-form`, which is no skill of this catalog. Did you mean `pdf-forms`?",
        ),
        ({**GOOD, "expected": {"trigger": "deploy"}}, "case `good`: cases[1].expected.trigger is"),
        (
            {**GOOD, "expected": {"triggers": ["deploy"], "avoid": ["deploy"]}},
            "Did you mean `trigger`?",
        ),
        ("text", "cases[1] is"),
        ({**GOOD, "known_hard": "false"}, "Make it true or false"),
        ({**GOOD, "type": "implict"}, "Did you mean `implicit`?"),
        ({"id": "c", "expected": {"trigger": ["deploy"]}}, "has no `prompt`"),
        ({**GOOD, "prompt": " "}, "prompt is empty"),
        (case("c", "p"), "cannot fail"),
        (case("c", "p", ["deploy"], ["deploy"]), "under both"),
    ],
)
def test_a_malformed_case_is_named_and_never_dropped(catalog, bad, says):
    result = script(catalog, GOOD, bad)
    assert result.status == 2
    assert result.out == ""
    assert says in result.err
    assert catalog.run("check", "--cases", "trigger-cases.json").status == 2
    found = catalog.data("check")
    assert found.status == 1
    assert found.rules == ["case-invalid"]
    assert len(found.json["routing"]["cases"]) == 1


@pytest.mark.parametrize(
    "text",
    [
        '{"cases": [',
        "[]",
        '{"cases": null}',
        '{"cases": []}',
        '{"format_version": 2, "cases": [1]}',
    ],
)
def test_a_malformed_file_has_a_position(catalog, text):
    catalog.write("c.json", text)
    result = catalog.script("run_trigger_evals", "--cases", "c.json")
    assert result.status == 2
    assert "c.json:1:" in result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_fixture_as_windows_saves_it(catalog, encoding):
    clean = script(catalog, {**GOOD, "note": "é"})
    catalog.write(
        "c.json", catalog.read("trigger-cases.json").replace("\n", " \r\n").encode(encoding)
    )
    assert catalog.script("run_trigger_evals", "--cases", "c.json") == clean


def test_other_tools_files_are_left_alone(catalog):
    catalog.write("infra/trigger.json", {"cases": [{"cron": "daily"}]})
    catalog.write("infra/triggers.json", "{ // not JSON")
    catalog.write("skills/deploy/evals.json", [1, 2])
    assert catalog.data("check").findings == []
    assert "nothing to route" in catalog.run("route").err


def test_one_index_serves_all_prompts(catalog, monkeypatch):
    from skill_evals.routing.scorer import index, router

    router._index_of.cache_clear()
    built = []
    build = index.Index.__init__
    monkeypatch.setattr(index.Index, "__init__", lambda *a: built.append(1) or build(*a))
    result = script(catalog, *(case(str(n), f"{FORM} {n}", ["pdf-forms"]) for n in range(600)))
    assert result.json["summary"]["passed"] == 600
    assert len(built) == 1


BORROWED = {
    "skills/pdf-forms/evals/trigger_eval.json": lambda p: [{"query": p, "should_trigger": True}],
    "skills/pdf-forms/evals/evals.json": lambda p: {
        "evals": [{"id": 1, "prompt": p, "assertions": []}]
    },
    "skills/pdf-forms/tests/evals.json": lambda p: {
        "skill_type": "task",
        "evals": [{"id": 1, "prompt": p}],
    },
    "skills/pdf-forms/evals.json": lambda p: {
        "evals": [{"id": "a", "trigger": {"input": p, "should_trigger": True}}]
    },
    "evals/evals.json": lambda p: {"skill_name": "pdf-forms", "evals": [{"prompt": p}]},
    ".test/skills/_routing/ground_truth.yaml": lambda p: (
        f"test_cases:\n- id: r\n  inputs: {{prompt: {p}}}\n  expectations: {{expected_skills: [pdf-forms]}}"
    ),
}


@pytest.mark.parametrize("path", BORROWED)
def test_borrowed_prompts_warn_when_they_miss(catalog, path):
    catalog.write(path, BORROWED[path](FORM))
    result = catalog.data("route")
    assert [c["passed"] for c in result.json["routing"]["cases"]] == [True]
    assert result.rules == []
    catalog.write(path, BORROWED[path]("roll back a deployment"))
    for words in ((), ("--cases", path)):
        result = catalog.data("route", *words)
        assert result.status == 0
        assert result.rules == ["prompt-missed"]


def test_should_not_trigger_means_does_not_clearly_win(catalog):
    prompts = ["visa application and tax return, as a budget sheet with formulas", FORM]
    catalog.write(
        "skills/pdf-forms/eval_queries.json",
        [{"query": p, "should_trigger": False} for p in prompts],
    )
    cases = catalog.data("route").json["routing"]["cases"]
    assert [(c["winner"], c["confident"], c["passed"]) for c in cases] == [
        ("pdf-forms", False, True),
        ("pdf-forms", True, False),
    ]
    assert "too close to call" in catalog.run("route").out
    assert "too close to call" in catalog.run("route", "--format", "markdown").out


def test_a_malformed_borrowed_case_warns_and_the_rest_run(catalog):
    catalog.write(
        "skills/deploy/trigger-eval.json",
        [{"query": "scale pods", "should_trigger": True}, {"query": "x"}],
    )
    result = catalog.data("route")
    assert result.status == 0
    assert result.rules == ["eval-file-invalid"]
    assert len(result.json["routing"]["cases"]) == 1


def test_accept_marks_the_failures_and_changes_nothing_else(catalog):
    rng = random.Random(9)
    for _ in range(12):
        cases = [
            GOOD,
            case("bad é", FORM, ["deploy"]),
            case("was", FORM, ["deploy"], known_hard=False),
        ]
        rng.shuffle(cases)
        indent = rng.choice([None, 2, "\t"])
        newline = rng.choice(["\n", "\r\n"])
        start = rng.choice(["", "\ufeff"])

        def text(cases, indent=indent, newline=newline, start=start):
            return start + json.dumps({"cases": cases, "x": 1}, indent=indent).replace(
                "\n", newline
            )

        catalog.write("trigger-cases.json", text(cases))
        result = catalog.data("route", "--accept")
        marked = [
            c
            if c is GOOD
            else {**c, "known_hard": True}
            if "known_hard" in c
            else {"id": c["id"], "known_hard": True, **c}
            for c in cases
        ]
        assert catalog.read("trigger-cases.json") == text(marked)
        assert result.status == 0
        assert result.json["routing"]["accepted"] == 2


@pytest.mark.parametrize("path", ["trigger-cases.json", "tests/trigger-cases.json"])
def test_a_fixture_above_the_named_folder_is_found(catalog, path):
    catalog.skill("outside", under="other")
    catalog.cases(
        case("a", FORM, ["deploy"]),
        case("b", "x", ["outside"]),
        case("c", "x", ["deplyo"]),
        path=path,
    )
    assert catalog.data("check", "skills").rules == ["case-failed", "case-invalid"]


def test_an_eval_that_expects_a_hand_over_may_go_to_either_skill(catalog):
    evals = [
        {"prompt": FORM, "expected_output": text}
        for text in ("Should defer to pdf-forms.", "A form.")
    ]
    catalog.write("skills/deploy/evals/evals.json", {"evals": evals})
    assert [c["passed"] for c in catalog.data("route").json["routing"]["cases"]] == [True, False]
