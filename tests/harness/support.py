"""Transcripts to score, and text that is hard to quote."""

from skill_evals.harness.scorers import score_check
from skill_evals.harness.scorers.context import RunContext
from skill_evals.harness.transcript import Message, ToolCall, Transcript
from skill_evals.model.tools import tool_name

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


def score(check, transcript, **more):
    return score_check(check, RunContext(transcript, **more))
