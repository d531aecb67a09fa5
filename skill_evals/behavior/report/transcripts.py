"""For the HTML report: each failed run, folded, with its checks beside its transcript."""

import json
from collections.abc import Iterator

from skill_evals.behavior.report.failures import failed_runs, hints, run_name, transcript_path
from skill_evals.behavior.results import Batch, CaseRuns, NumberedRun
from skill_evals.harness.transcript import Message, Step, Transcript
from skill_evals.model.document import Figure
from skill_evals.model.inline import Code, Inline, Styled, Text, verdict_badge
from skill_evals.model.score import Score
from skill_evals.reports.html import escape, inline
from skill_evals.util.text import count, shorten

# A page has to open in a browser. The file on disk has the rest.
MAX_TEXT = 4_000
MAX_STEPS = 100
_STYLE = """
.run { display: grid; gap: 12px; grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); }
.run { margin-bottom: 16px; align-items: start; }
.run ul { margin: 0 0 8px; padding: 0; list-style: none; }
.run li { margin-bottom: 8px; }
.run .scroll { padding: 0 12px 10px; }
.run h4 { margin: 10px 0 2px; color: var(--soft); font-size: 12.5px; }
.run pre { margin: 0 0 4px; font: 12.5px/1.4 ui-monospace, monospace; white-space: pre-wrap; }
.run pre, .run code { overflow-wrap: anywhere; }
@media (max-width: 720px) { .run { grid-template-columns: minmax(0, 1fr); } }
"""


def folded_runs(batch: Batch) -> list[Figure]:
    """A heading and the runs. With none, nothing."""
    runs = [_run(batch, r, found) for r in batch.results for found in failed_runs(r)]
    heading = '<h3 class="block">Failed runs</h3>'
    return [Figure("\n".join([heading, *runs]), _STYLE)] if runs else []


def _run(batch: Batch, result: CaseRuns, found: NumberedRun) -> str:
    run = found.run
    assert run.transcript is not None
    scores = [score for score in run.scores or () if not (score.is_precondition and score.passed)]
    failed = [score for score in scores if score.status == "fail"]
    outcome = f"failed {len(failed):,} of {count(len(scores), 'check')}"
    name = Code(shorten(str(result.planned.case.id), 40))
    summary = inline([name, f" {run_name(found)}: {outcome if failed else 'could not run'}"])
    items = [_check(score, hints(batch, result, score.label)) for score in scores]
    if run.error and not scores:
        items.append([verdict_badge("ERROR"), " ", str(run.error)])
    checks = "".join(f"<li>{inline(item)}</li>" for item in items)
    path = inline(Code(transcript_path(batch, result, found)))
    return (
        f'<details><summary>{summary}</summary><div class="run"><div><ul>{checks}</ul>{path}</div>'
        f'<div class="scroll">{"".join(_steps(run.transcript))}</div></div></details>'
    )


def _check(score: Score, advice: list[str]) -> Inline:
    lines = [shorten(line, 600) for line in score.details if line]
    lines += advice if score.status == "fail" else []
    return [verdict_badge(score.status), " ", score.label, *(Styled("small", x) for x in lines)]


def _steps(transcript: Transcript) -> Iterator[str]:
    steps = transcript.steps
    half = MAX_STEPS // 2
    if len(steps) > MAX_STEPS:
        yield from map(_step, steps[:half])
        yield f"<h4>{count(len(steps) - MAX_STEPS, 'step')} left out</h4>"
        steps = steps[-half:]
    yield from map(_step, steps)
    if transcript.stopped:
        yield f"<h4>Stopped, since {escape(transcript.stopped)}</h4>"


def _step(step: Step) -> str:
    if isinstance(step, Message):
        return f"<h4>{escape(step.title)}</h4>{_text(step.text)}"
    title = inline(["Tool ", Code(step.tool), Text("".join(f", {mark}" for mark in step.marks))])
    arguments = (
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in step.input.items()
    )
    output = _text(step.output, ' class="na"') if step.output else ""
    return f"<h4>{title}</h4>{_text(chr(10).join(arguments))}{output}"


def _text(text: str, attributes: str = "") -> str:
    if len(text) > MAX_TEXT:
        half = MAX_TEXT // 2
        gap = count(len(text) - MAX_TEXT, "character")
        text = f"{text[:half]}\n[{gap} left out]\n{text[-half:]}"
    lines = text.replace("\r\n", "\n").expandtabs(4).split("\n")
    return f"<pre{attributes}>{'&#10;'.join(map(escape, lines))}</pre>"
