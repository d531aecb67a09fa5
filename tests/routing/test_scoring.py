import random

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from skill_evals import explain_prompt
from skill_evals.routing.scorer.analyzer import terms
from skill_evals.routing.scorer.clauses import split_clauses
from skill_evals.routing.scorer.index import WEIGHTS, Space
from skill_evals.routing.scorer.words import words
from tests.support import BODY, DESCRIPTIONS


@pytest.fixture
def catalog(project):
    project.catalog()
    return project


def scores(prompt, **options):
    return {row.skill: row.score for row in explain_prompt(prompt, top=99, **options).ranking}


def test_stems_match_and_the_body_and_triggers_do_not(catalog):
    catalog.skill("hidden", "Nothing.", extra="triggers: [zebra]", body=BODY + "giraffe")
    assert explain_prompt("rolling back deployments").winner == "deploy"
    assert scores("zebra giraffe") == {}


@pytest.mark.parametrize(
    ("description", "prompt"),
    [
        ("当需要审查代码质量时使用", "帮我审查这段代码"),
        ("スプレッドシートの集計を行う", "売上を集計して"),
        ("Перевод документов на английский", "переведи документ"),
        ("Runs CI for Go on S3.", "CI S3 Go"),
        ("Rédige un résumé.", "redige mon resume"),
        ("Tunes PostgreSQL.", "my sql is slow"),
        ("Writes C# code.", "c#"),
    ],
)
def test_any_script_and_short_words(catalog, description, prompt):
    catalog.skill("target", description)
    answer = explain_prompt(prompt)
    assert answer.winner == "target"
    assert answer.score >= 0.05


@pytest.mark.parametrize(
    "prompt", ["", "   ", "the of and", "🎉🎉", "xylophone quasar", "\x00\ud800"]
)
def test_no_skill_wins_with_nothing(catalog, prompt):
    result = catalog.data("why", prompt)
    assert result.status == 0
    assert result.json["winner"] is None
    assert result.json["confident"] is False
    assert "No skill wins" in catalog.run("why", prompt).out


def test_a_huge_prompt(catalog):
    assert explain_prompt("fill this form " * 7000 + "x" * 100_000).winner == "pdf-forms"


def test_a_catalog_of_one_skill_with_no_description(project):
    project.write("skills/zebra-care/SKILL.md", "---\nname: zebra-care\n---\n")
    answer = explain_prompt("care for a zebra")
    assert answer.winner == "zebra-care"
    assert answer.runner_up is None
    assert answer.margin == answer.score
    assert project.data("overlap").json["pairs"] == []


def test_unknown_words_dilute_a_match(catalog):
    assert (
        scores("workbook")["spreadsheets"]
        > 1.5 * scores("workbook xylophone quasar nebula")["spreadsheets"]
    )


def test_a_tie_goes_to_the_first_name_and_is_not_confident(project):
    project.skill("bb", "Paints walls.", under="first")
    project.skill("aa", "Paints walls.", under="second")
    answer = explain_prompt("paint")
    assert answer.winner == "aa"
    assert answer.runner_up == "bb"
    assert answer.margin == 0
    assert answer.confident is False


def test_shares_add_up_to_the_score(catalog):
    rng = random.Random(7)
    vocabulary = " ".join(DESCRIPTIONS.values()).split()
    for _ in range(25):
        answer = explain_prompt(" ".join(rng.choices(vocabulary, k=rng.randint(1, 9))))
        for row in answer.ranking:
            assert 0 < row.score <= 1
            assert sum(row.words.values()) + row.adjustment == pytest.approx(row.score, abs=0.005)
            assert row.named or row.adjustment == 0


@pytest.mark.parametrize(
    ("prompt", "named"),
    [
        ("use $pdf-forms here", {"pdf-forms": "call"}),
        ("$pdf.", {"pdf": "call"}),
        ("/art a cat", {"art": "call"}),
        ("then run /art", {"art": "command"}),
        ("run tools:art now", {"art": "command"}),
        ("the art skill", {"art": "command"}),
        ("try pdf-forms", {"pdf-forms": "name"}),
        ("my PDF forms", {"pdf-forms": "phrase"}),
        ("用pdf打开", {"pdf": "word"}),
        ("start with $5", {}),
        ("$pdf-tools or $artist", {}),
        ("open src/art/a.pdf", {}),
        ("don't use pdf-forms", {}),
    ],
)
def test_only_whole_names_of_known_skills_count(catalog, prompt, named):
    catalog.skill("pdf", "Reads documents.")
    catalog.skill("art", "Draws pictures.")
    assert {row.skill: row.named for row in explain_prompt(prompt).ranking if row.named} == named


def test_a_call_wins_against_any_wording_and_a_price_costs_nothing(catalog):
    assert explain_prompt(DESCRIPTIONS["pdf-forms"] + " $deploy").winner == "deploy"
    assert scores("fill this form for $5") == scores("fill this form for 5")


@pytest.mark.parametrize(
    "description",
    [
        "Reads files. Not for invoices.",
        "Reads files, not for invoices.",
        "Reads files. Do NOT use for receipts; invoices; or bills.",
        "Reads files. DO NOT USE FOR:\n- receipts\n- invoices",
        "Reads files. Don't use it when, e.g. at month end, invoices pile up.",
        "Reads files. For invoices, use billing.",
        "Reads files. For invoices, see `accounts-payable`.",
        "Reads files; for invoices use billing instead.",
        "Reads (for invoices, use billing) files.",
        "Reads things. Use billing for invoices. Use for files.",
        "Not for invoices; use when reading files.",
        "Reads files. Skip when handling invoices.",
        "Reads files. Does not handle invoices.",
        "Reads files. This skill does not write invoices.",
        "Reads files. All invoices belong to billing.",
        "Reads files. All invoices are out of scope.",
        "Reads files。不适用于 invoices。",
    ],
)
def test_what_a_skill_turns_away_does_not_attract(description):
    claims = " ".join(split_clauses(description, ["reader"], ["reader", "billing"]).claims)
    assert "files" in claims
    assert "invoices" not in claims


@pytest.mark.parametrize(
    "description",
    [
        "For invoices, use this skill.",
        "For invoices, use reader.",
        'Use when the user says "do not use invoices".',
        "Use billing codes to sort invoices.",
        "Not only receipts but invoices too.",
        "Use when invoices do not load.",
        "Use when a tool does not trigger on invoices.",
    ],
)
def test_what_only_looks_like_a_refusal(description):
    assert "invoices" in " ".join(
        split_clauses(description, ["reader"], ["reader", "billing"]).claims
    )


def test_splitting_clauses_loses_no_word():
    rng = random.Random(8)
    pieces = [
        "not for",
        "use",
        "billing",
        "for",
        "see",
        "x-y",
        "instead",
        "do not use",
        "a",
        "(",
        ")",
        ";",
        ",",
        ".",
        '"',
        "—",
    ]
    for _ in range(3000):
        text = " ".join(rng.choices(pieces, k=rng.randint(0, 14)))
        claims, refusals = split_clauses(text, ["own"], ["billing"])
        assert sorted(filter(str.isalpha, "".join(claims + refusals))) == sorted(
            filter(str.isalpha, text)
        )


def test_why_says_what_the_expected_skill_lacks(catalog):
    catalog.skill("taxes", "Works out a tax bill. Not for a visa.")
    words = ("why", "complete my visa application and tax return", "--expect", "taxes")
    expect = catalog.data(*words).json["expect"]
    assert expect["lacks"] == ["complete", "visa", "application", "return"]
    assert expect["rival"] == "pdf-forms"
    assert expect["turned_away"] == ["visa"]
    assert expect["wins"] is False
    assert {"visa", "application"} <= set(expect["rival_words"])
    assert "Words that taxes lacks: complete, visa" in catalog.run(*words).out
    assert "| 1 | `pdf-forms` |" in catalog.run(*words, "--format", "markdown").out
    assert "Did you mean `taxes`?" in catalog.run("why", "x", "--expect", "taxs").err


@pytest.mark.parametrize("view", WEIGHTS)
def test_the_vectors_are_those_of_scikit_learns_vectorizer(view):
    rng = random.Random(5)
    vocabulary = words(" ".join(DESCRIPTIONS.values()) + " pre-commit PostgreSQL 审查代码")
    texts = [
        tuple(tuple(rng.choices(vocabulary, k=rng.randint(1, 9))) for _ in range(rng.randint(1, 3)))
        for _ in range(40)
    ]
    vectorizer = TfidfVectorizer(
        analyzer=lambda text: [term for sentence in text for term in terms(view, sentence)],
        sublinear_tf=True,
    )
    expected = vectorizer.fit_transform(texts).toarray()
    space = Space(view, texts)
    assert space.columns == vectorizer.vocabulary_
    assert space.rows.toarray() == pytest.approx(expected)
