import pytest

from tests.support import DESCRIPTIONS, case

TWIN = "Completes PDF forms field by field, such as tax returns and visa applications."


@pytest.fixture
def catalog(project):
    project.catalog()
    project.skill("paperwork", TWIN)
    return project


def top(project):
    return project.data("overlap").json["pairs"][0]


def test_a_reworded_twin_comes_first_with_its_words(catalog):
    pair = top(catalog)
    assert pair["skills"] == ["paperwork", "pdf-forms"]
    assert {"pdf", "visa"} <= set(pair["shared_terms"])
    result = catalog.data("check")
    assert result.status == 0
    assert result.rules == ["skills-overlap"]
    assert "paperwork and pdf-forms" in catalog.run("overlap").out


@pytest.mark.parametrize(
    "boundary", ["For single forms, use pdf-forms.", "Not for when the user says fill this."]
)
def test_a_stated_boundary_ranks_lower_and_does_not_warn(catalog, boundary):
    before = top(catalog)["score"]
    catalog.skill("paperwork", f"{TWIN} {boundary}")
    assert top(catalog)["bounded"] is True
    assert top(catalog)["score"] < before * 0.6
    assert catalog.data("check").findings == []


def test_a_boundary_never_hides_the_pair(catalog):
    catalog.skill("paperwork", f"{TWIN} For single forms, use pdf-forms.")
    assert (
        "alike, but with a boundary stated: `paperwork` with `pdf-forms`"
        in catalog.run("check").out
    )


@pytest.mark.parametrize(
    "boundary",
    ["For volcanoes, use pdf-forms.", "Use pdf-forms instead.", "For passports, use pdf-forms."],
    ids=["of neither", "of nothing", "of what only one has"],
)
def test_a_boundary_must_speak_of_what_the_two_share(catalog, boundary):
    catalog.skill("pdf-forms", DESCRIPTIONS["pdf-forms"] + " Passports.")
    before = top(catalog)
    catalog.skill("paperwork", f"{TWIN} {boundary}")
    assert top(catalog) == before
    assert before["warned"] is True


def test_a_boundary_does_not_excuse_the_same_description(catalog):
    catalog.skill("paperwork", DESCRIPTIONS["pdf-forms"] + " For a tax return, use pdf-forms.")
    assert top(catalog)["score"] == 0.5
    assert catalog.data("check").rules == ["skills-overlap"]


def test_neighbours_count_names(project):
    project.catalog()
    project.skill("kubernetes-costs", "Says what a cluster bills each month.")
    data = project.data("overlap").json
    nearest = {row["skill"]: [n["skill"] for n in row["nearest"]] for row in data["neighbours"]}
    assert data["pairs"] == []
    assert nearest["kubernetes-costs"] == ["deploy"]
    assert nearest["pdf-forms"] == []
    assert "kubernetes-costs  deploy 0." in project.run("overlap").out
    assert "neighbours" not in project.data("check").json


def test_two_skills_side_by_side(catalog):
    catalog.skill("paperwork", f"{TWIN} Not for <b>visa applications</b>.")
    catalog.cases(case("tax", "my tax return", ["pdf-forms"]), case("pods", "pods", ["deploy"]))
    words = ("overlap", "--skills", "pdf-forms,paperwork")
    contest = catalog.data(*words).json["contest"]
    ours = contest["descriptions"][0]
    marked = [ours["text"][start:end] for start, end in ours["spans"]]
    assert contest["skills"] == ["paperwork", "pdf-forms"]
    assert marked == ["PDF forms", "tax returns", "visa applications"]
    assert [p["case"] for p in contest["prompts"] if p["case"]] == ["tax"]
    assert "such as [[tax returns]] and" in catalog.run(*words).out
    assert "**tax returns**" in catalog.run(*words, "--format", "markdown").out
    assert "Not for &lt;b&gt;visa" in catalog.run(*words, "--format", "html").out
    assert "contest" not in catalog.data("overlap").json


def test_two_skills_that_share_nothing(catalog):
    assert "They contest none" in catalog.run("overlap", "--skills", "deploy,spreadsheets").out


def test_a_pair_can_be_dismissed(catalog):
    catalog.write("skill-evals.toml", 'allow-overlap = [["pdf-forms", "paperwork"]]')
    assert ["paperwork", "pdf-forms"] not in [
        p["skills"] for p in catalog.data("overlap").json["pairs"]
    ]
    catalog.write("skill-evals.toml", 'allow-overlap = [["pdf-forms", "paperwrk"]]')
    assert "Did you mean `paperwork`?" in catalog.run("check").err


def test_siblings_for_different_products_do_not_warn(project):
    project.catalog()
    for product in ("Slack", "Discord"):
        project.skill(
            f"{product.lower()}-access",
            f"Manage {product} channel access: approve pairings, edit allowlists, set group policy.",
        )
    assert project.data("check").findings == []


def test_skills_that_are_never_installed_together_do_not_compete(catalog):
    catalog.write("skill-evals.toml", '[sets]\noffice = ["pdf-*"]\nlegal = ["skills/paperwork"]')
    catalog.cases({"id": "c", "prompt": "fill this form", "expected": {"trigger": ["paperwork"]}})
    assert catalog.data("check").findings == []
    ranking = catalog.data("why", "fill this form, scale pods", "--set", "legal").json["ranking"]
    assert {row["skill"] for row in ranking} == {"paperwork", "deploy"}


def test_copies_in_agents_folders_count_once(project):
    project.catalog()
    project.catalog(under=".claude/skills")
    assert project.data("check").rules == []
    project.skill("deploy", "Paints walls.", under=".agents/skills")
    answer = project.data("why", "fill this form").json
    assert answer["winner"] == "pdf-forms"
    assert answer["confident"] is True
    assert project.data("why", "paint walls").json["winner"] is None
    assert project.data("why", "paint walls", "--agent", "codex").json["winner"] == "deploy"


def test_plugins_may_share_a_name(project):
    for plugin, text in (("web", "Publishes a static site."), ("k8s", DESCRIPTIONS["deploy"])):
        project.skill("deploy", text, under=f"plugins/{plugin}-folder/skills")
        project.write(f"plugins/{plugin}-folder/.claude-plugin/plugin.json", {"name": plugin})
    assert project.data("why", "run web:deploy").json["winner"] == "web:deploy"
    project.cases(
        {"id": "c", "prompt": "scale pods", "expected": {"trigger": ["deploy"]}},
        path="plugins/web-folder/trigger-cases.json",
    )
    (result,) = project.data("route").json["routing"]["cases"]
    assert result["winner"] == "k8s:deploy"
    assert result["passed"] is False


PADDING = "Lorem ipsum. " * 90


@pytest.mark.parametrize(
    ("description", "extra", "sees"),
    [
        ("Feeds zebras.", "disable-model-invocation: true", {None, "codex", "gemini"}),
        ("Feeds animals.", "when_to_use: zebras", {"claude-code"}),
        (PADDING + "Feeds zebras.", "", {None, "claude-code", "gemini"}),
        (PADDING * 2 + "Feeds zebras.", "", {None, "gemini"}),
        ("Feeds zebras.", "license: policy", {None, "claude-code", "gemini"}),
    ],
    ids=["user only", "when_to_use", "past 1024", "past 1536", "codex policy"],
)
def test_each_agent_routes_on_what_it_lists(project, description, extra, sees):
    project.catalog()
    project.skill("zoo", description, extra=extra)
    if "policy" in extra:
        project.write(
            "skills/zoo/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false"
        )
    for agent in (None, "claude-code", "codex", "gemini"):
        flags = ["--agent", agent] if agent else []
        assert (project.data("why", "zebras", *flags).json["winner"] == "zoo") == (agent in sees)
        assert project.data("why", "$zoo", *flags).json["winner"] == "zoo"
    project.write("skills/zoo/evals.json", {"evals": [{"prompt": "zebras"}]})
    cases = project.data("route", "--agent", "claude-code", "--agent", "codex").json["routing"][
        "cases"
    ]
    assert {c["agent"] for c in cases if c["winner"] == "zoo"} == sees & {"claude-code", "codex"}
