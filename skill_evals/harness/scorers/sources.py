"""The text of each part of a run that a check can look at."""

from collections.abc import Iterator
from typing import Any

from skill_evals.harness.run_files import decoded
from skill_evals.harness.scorers.calls import CLAUDE_NAMES, inputs_of
from skill_evals.harness.scorers.context import RunContext
from skill_evals.harness.scorers.tools import visible_calls
from skill_evals.harness.transcript import Message, ToolCall
from skill_evals.suites.checks import RunPart
from skill_evals.suites.mocks import as_text
from skill_evals.util.text import code, listed


class MissingFileError(Exception):
    """A check fails, whatever it expects, since there is no file to look at. This says why."""


def texts_of(source: RunPart, run: RunContext) -> Iterator[tuple[str, str]]:
    """Each text of a source, with its file's name if it has one.

    Raises MissingFileError, or AgentError on coming to a text that was not seen.
    """
    transcript = run.transcript
    if source.kind == "answer":
        yield "", run.answer
    elif source.kind == "last_message":
        yield "", transcript.last_message
    elif source.kind == "messages":
        yield "", "\n\n".join(message.text for message in transcript.dialogue[1::2])
    elif source.kind == "transcript":
        visible_calls(transcript)
        yield "", "\n".join(map(as_text, _events(run)))
    elif source.kind == "created":
        yield "", "\n".join(created_files(run))
    else:
        names = run.files.matching(source.path)
        if not names and not source.is_optional:
            raise MissingFileError(f"No file matches {code(source.path)}. {what_was_created(run)}")
        links = [name for name in names if name in run.files.links]
        kept = {*run.files.changed, *run.files.others}
        for name in sorted(set(names) - set(links), key=lambda name: (name not in kept, name)):
            yield name, decoded(run.files.content(name))
        if links:
            raise MissingFileError(not_a_file(links[0]))


def not_a_file(name: str) -> str:
    """The evidence against a link."""
    return f"{code(name)} is no regular file, nor a link to one in the run's folder"


def created_files(run: RunContext) -> list[str]:
    """The paths of the files that the run created."""
    return [name for name in run.files.matching("**") if name in run.files.created]


def what_was_created(run: RunContext) -> str:
    """The evidence for a file that is missing."""
    return f"The run created {listed([code(name) for name in created_files(run)]) or 'no file'}"


def _events(run: RunContext) -> Iterator[dict[str, Any]]:
    """The run in the form of Claude Code's stream, which does not repeat the user's prompts."""

    def event(role: str, block: dict[str, Any]) -> dict[str, Any]:
        return {"type": role, "message": {"role": role, "content": [block]}}

    for step in run.transcript.steps:
        if isinstance(step, Message) and step.role == "assistant":
            yield event("assistant", {"type": "text", "text": step.text})
        elif isinstance(step, ToolCall):
            name = CLAUDE_NAMES.get("skill" if step.skills else step.tool, step.native)
            given = next(inputs_of(step, run))
            name = step.native if run.is_claude_code else name
            yield event("assistant", {"type": "tool_use", "name": name, "input": given})
            result = {"type": "tool_result", "content": step.output or ""}
            yield event("user", result | {"is_error": True} if step.failed else result)
