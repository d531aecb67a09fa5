"""Reading a model's choice. The sentences are of the kinds that a 360M-parameter model gave."""

import random

import pytest

from skill_evals.harness.errors import AgentError
from skill_evals.harness.skill_choice import chosen, question

NAMES = ["agents", "music", "speech-engine", "speech-to-text", "kit:deploy", "a:pdf", "b:pdf"]
PROMPT = "Add speech-to-text to my agents"


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("Music", "music"),
        ("Speech Engine", "speech-engine"),
        ("- speech_engine", "speech-engine"),
        ("\u201cmusic\u201d", "music"),
        ("I would load the 'speech_to_text' skill for this audio.", "speech-to-text"),
        ('I would load the "Speech Engine" skill.', "speech-engine"),
        ('To answer this question:\n\nI would load the "speech-engine" skill.', "speech-engine"),
        ('"I would load the "agents" skill. It does not need speech-engine.', "agents"),
        ("The best skill is music.", "music"),
        ("music, because it is a song", "music"),
        ("Answer: music", "music"),
        ('{"skill": "music"}', "music"),
        ("<think>\nmusic\nor agents?\n</think>\n\nagents", "agents"),
        ("deploy", "kit:deploy"),
        ("other:music", "music"),
        ("b:pdf", "b:pdf"),
        ("I pick a:pdf here", "a:pdf"),
        (f"{PROMPT}: I would load music", "music"),
        ("NONE", None),
        ("No skill fits.", None),
        ("None of the skills fit this request.", None),
    ],
)
def test_a_reply_is_read_as_it_is_meant(reply, choice):
    assert chosen(reply, NAMES, PROMPT) == choice


@pytest.mark.parametrize(
    "reply",
    [
        "",
        f"{PROMPT}.",
        "Voice agents answer the phone.",
        'I would load the "chatbot" skill to build agents.',
        "I would load music or agents.",
        "I would not load music.",
        "Perhaps speech-engine. But I would not load it.",
        "pdf",
        "None of these is about music.",
        "<think>\nI could load music",
    ],
)
def test_a_reply_that_makes_no_one_choice_is_refused(reply):
    with pytest.raises(AgentError):
        chosen(reply, NAMES, PROMPT)


def test_an_invented_skill_is_named():
    with pytest.raises(AgentError, match="chose `voice-engine`, which is not listed"):
        chosen('I would load the "voice-engine" skill.', NAMES)


def test_names_that_are_spelt_alike_stay_apart():
    names = ["my_skill", "my-skill", "none"]
    assert [chosen(reply, names) for reply in (*names, "NONE")] == [*names, None]


def test_any_reply_gives_a_listed_name_or_none_or_an_error():
    rng = random.Random(17)
    pieces = [*NAMES, *'"`*:\n.(\\', " ", " skill", "I would load ", "not", "</think>", "none"]
    outcomes = set()
    for _ in range(2000):
        try:
            outcomes.add(chosen("".join(rng.choices(pieces, k=rng.randrange(8))), NAMES, "a ( b"))
        except AgentError:
            outcomes.add(...)
    assert outcomes == {*NAMES, None, ...}


def test_two_questions_differ_only_after_the_listing():
    skills = {"music": "Compose songs.", "agents": "Answer the phone."}
    shared = question(skills, "one").partition('"one"')[0]
    assert "Answer the phone." in shared
    assert question(skills, "two").startswith(shared)
