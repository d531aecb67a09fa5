"""What a judge is shown, and which of its replies count."""

import json
import random

import jsonschema
import pytest
from markdown_it import MarkdownIt

from skill_evals.harness.errors import AgentError
from skill_evals.harness.judges.base import BadReplyError, read_verdicts, reply_schema
from skill_evals.harness.judges.record import JudgeRecord
from skill_evals.harness.skill_choice import chosen
from skill_evals.harness.transcript import ToolCall, Transcript
from skill_evals.suites.checks import Criterion, Scale
from tests.harness.support import answered, noise

PLAIN = Criterion("a")
NEGATIVE = Criterion("a", False)
SCORED = Criterion("a", scale=Scale(0, 10, 5))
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
        (PLAIN, verdict(quote="Early words\nwelcome to the lighthouse"), True),
        (PLAIN, verdict(quote="Early words welcome to the lighthouse"), True),
        (PLAIN, verdict(quote="Early words\nwelcome to the zoo"), None),
        (PLAIN, verdict(quote="N/A"), None),
        (PLAIN, verdict(False, "N/A"), False),
        (Criterion("It does not swear"), verdict(quote="N/A"), True),
        (NEGATIVE, verdict(False, ""), False),
        (NEGATIVE, verdict(True, ""), None),
        (SCORED, verdict(2, ""), 2),
        (SCORED, verdict(8, ""), None),
        *((SCORED, verdict(value), None) for value in (11, -1, True, "7", float("nan"))),
    ],
)
def test_a_verdict_needs_its_type_its_range_and_a_true_quote(criterion, reply, value):
    try:
        [found] = read_verdicts(reply, [criterion], RECORD)
    except BadReplyError as error:
        found = error
    assert (None if isinstance(found, BadReplyError) else found.value) == value


@pytest.mark.parametrize(
    ("values", "is_valid"),
    [
        ((True, 7), True),
        ((True,), False),
        ((True, 7, 7), False),
        ((1, 7), False),
        ((True, True), False),
    ],
)
def test_the_strict_schema_fixes_the_number_and_the_types_of_the_verdicts(values, is_valid):
    entries = {str(n): {"quote": "", "reason": "", "value": v} for n, v in enumerate(values, 1)}
    validator = jsonschema.Draft202012Validator(reply_schema([PLAIN, SCORED]))
    assert validator.is_valid({"verdicts": entries}) == is_valid


def test_any_text_stays_data_in_the_record_the_markdown_and_the_stored_form():
    rng = random.Random(6)
    for _ in range(200):
        text = noise(rng)
        transcript = answered(text, ToolCall(noise(rng), "x", {"command": noise(rng)}, noise(rng)))
        first, *lines, last = JudgeRecord(transcript).fenced().split("\n")
        assert last == first.replace("<", "</")
        assert json.loads(lines[-1]) == {"assistant": text}
        assert "@" not in "".join(lines)
        assert Transcript.from_data(json.loads(json.dumps(transcript.to_data()))) == transcript
        kinds = {token.type for token in MarkdownIt().parse(transcript.to_markdown())}
        assert kinds == {"heading_open", "inline", "heading_close", "fence"}


def test_a_huge_result_is_cut_and_the_answer_is_not():
    fenced = JudgeRecord(
        answered("word " * 2000, ToolCall("bash", "Bash", {}, "x" * 5_000_000))
    ).fenced()
    assert len(fenced) < 250_000
    assert fenced.count("word ") == 2000
    assert "characters left out" in fenced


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
