"""The scorer of criteria, and what the judge is shown for each."""

from skill_evals.harness.errors import AgentError
from skill_evals.harness.judges.record import JudgeRecord
from skill_evals.harness.scorers.context import RunContext, Scorers
from skill_evals.harness.scorers.sources import texts_of
from skill_evals.harness.transcript import Message, Step, Transcript
from skill_evals.model.score import Score, Scorer
from skill_evals.suites.checks import Criterion, RunPart
from skill_evals.util.text import code

_SIGNS = {"gte": ">=", "gt": ">", "lte": "<=", "lt": "<"}


def record_of(source: RunPart | None, run: RunContext) -> JudgeRecord:
    """The record of a source, after the prompt that it answers. Raises as `texts_of` does."""
    transcript = run.transcript
    if source is None:
        return JudgeRecord(transcript, run.files.changed)
    if source.kind == "transcript":
        return JudgeRecord(transcript)
    if source.kind == "messages":
        return JudgeRecord(Transcript(transcript.agent, steps=list(transcript.dialogue)))
    steps: list[Step] = [message for message in transcript.dialogue if message.role == "user"]
    texts = dict(texts_of(source, run))
    if source.kind in ("answer", "last_message"):
        steps.append(Message("assistant", texts.pop("")))
    if binary := [name for name, text in texts.items() if "\0" in text]:
        message = f"the judge cannot be shown {code(binary[0])}, which is not text"
        raise AgentError("unsupported", message, "Check it with a script.")
    files = {name or "(the paths of all created files)": t.encode() for name, t in texts.items()}
    return JudgeRecord(Transcript(transcript.agent, steps=steps), files)


def score_criterion(criterion: Criterion, run: RunContext) -> Score:
    """Whether the judge's verdict is the expected one, or its score reaches the threshold."""
    value, quote, reason = run.verdicts[criterion]
    evidence = [reason, f'"{quote}"' if quote else ""]
    passed = criterion.is_met_by(value)
    if scale := criterion.scale:
        needs = f"{_SIGNS[scale.comparator]} {scale.threshold:g}"
        evidence.insert(0, f"Scored {value:g}, and needs {needs}.")
    return Score.verdict(criterion.label, passed, " ".join(filter(None, evidence)), value)


SCORERS: Scorers = {Criterion: Scorer("judged", score_criterion, needs_judge=True)}
