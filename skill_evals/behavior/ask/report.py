"""What `ask` did, and how often the model and the scorer agree."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from skill_evals.behavior.ask.model import Model
from skill_evals.behavior.ask.plan import Prompt, RequestPlan
from skill_evals.behavior.ask.runner import RequestRunner
from skill_evals.model.document import Document, Notes, Outcome, Section, Table
from skill_evals.model.inline import Code, Inline, Text
from skill_evals.reports.json import FORMAT_VERSION
from skill_evals.routing.answers.verdicts import judged_by
from skill_evals.util.paths import display
from skill_evals.util.text import code, count, shorten


class FileState(NamedTuple):
    """The answers file after a run, with the number of answers that `--prune` drops or dropped."""

    path: str
    root: str
    is_new: bool
    unused: int = 0
    pruned: int = 0


def ask_document(
    plan: RequestPlan, runner: RequestRunner, model: Model, file: FileState, is_dry_run: bool
) -> Document:
    """The report. `references/ask.schema.json` describes its data."""
    wanted = plan.wanted
    answered = [prompt for prompt in wanted if prompt.answer]
    unanswered = len(wanted) - len(answered)
    stored = len(wanted) - len(runner.requests)
    is_whole = is_dry_run or not unanswered
    agreement = {
        "all": _agreement(answered),
        "close": _agreement([p for p in answered if not p.question.ranking.confident]),
        "confident": _agreement([p for p in answered if p.question.ranking.confident]),
    }
    cases = _cases(answered)
    summary = {
        "prompts": len(plan.prompts),
        "wanted": len(wanted),
        "already_stored": stored,
        "planned_requests": len(runner.requests),
        "requests": len(runner.answers) + len(runner.errors),
        "answered": len(runner.answers),
        "unanswered": unanswered,
        "pruned": file.pruned,
    }
    data = {
        "format_version": FORMAT_VERSION,
        "summary": summary,
        "model": model.name,
        "path": display(file.path),
        "usage": model.engine.spent.to_data(),
        "stopped_by": runner.stopped_by.message if runner.stopped_by and unanswered else None,
        "agreement": agreement,
        "cases": cases,
        "prompts": [_row(prompt, runner) for prompt in wanted],
    }
    headline = f"{count(len(runner.answers), 'new answer')} from {code(model.name)}"
    if is_dry_run:
        headline = f"{count(len(runner.requests), 'request')} would go to {code(model.name)}"
    headline += f", {stored:,} already stored" if stored else ""
    headline += "" if is_whole else f", {count(unanswered, 'prompt')} unanswered"
    sections = [
        Section("", [] if is_whole else list(_trouble(runner)), [_errors(runner)]),
        Section("Agreement", list(_agreement_lines(agreement, cases)), [_differences(answered)]),
        Section("", list(_closing(runner, model, file))),
    ]
    return Document(
        "Close calls put to a model",
        "PASS" if is_whole else "ERROR",
        f"{headline}.",
        sections,
        [_outcome(prompt, runner, file, is_dry_run) for prompt in wanted],
        data,
        verdict_word="Done" if is_whole else "Incomplete",
        root=file.root,
    )


def _scorer_choice(prompt: Prompt) -> str | None:
    return prompt.catalog.catalog.label(prompt.question.ranking.winner)


def _agrees(prompt: Prompt) -> bool:
    return prompt.answer is not None and prompt.answer.skill == _scorer_choice(prompt)


def _agreement(answered: Sequence[Prompt]) -> dict[str, int]:
    return {"compared": len(answered), "agreed": sum(map(_agrees, answered))}


def _cases(answered: Sequence[Prompt]) -> dict[str, int]:
    """How many of these prompts' cases pass by the word of each."""
    results = [
        (case.result, judged_by(prompt.answer, case, prompt.catalog))
        for prompt in answered
        for case in prompt.cases
        if prompt.answer
    ]
    return {
        "compared": len(results),
        "scorer_passed": sum(scored.passed for scored, _ in results),
        "model_passed": sum(judged.passed for _, judged in results),
    }


def _row(prompt: Prompt, runner: RequestRunner) -> dict[str, Any]:
    error = runner.errors.get(prompt)
    return {
        "prompt": prompt.question.prompt,
        "cases": [case.result.id for case in prompt.cases],
        "agent": prompt.catalog.catalog.agent,
        "moved": prompt.is_moved,
        "confident": prompt.question.ranking.confident,
        "scorer_winner": _scorer_choice(prompt),
        "answered": prompt.answer is not None,
        "answer": prompt.answer.skill if prompt.answer else None,
        "agrees": _agrees(prompt),
        "error": error.message if error else None,
    }


def _trouble(runner: RequestRunner) -> Iterator[str]:
    if runner.stopped_by:
        yield f"Stopped early: {runner.stopped_by}"
    else:
        yield from dict.fromkeys(error.remedy for error in runner.errors.values())
    yield "Run `skill-evals ask` again for the rest. No answer that was given is lost."


def _errors(runner: RequestRunner) -> Notes:
    errors = (runner.errors[prompt] for prompt in runner.requests if prompt in runner.errors)
    tally = Counter(error.message for error in errors)
    items = [
        Text(text if times == 1 else f"{text} ({times} times)") for text, times in tally.items()
    ]
    return Notes("Requests that gave no answer", items, alarming=True)


def _agreement_lines(agreement: dict[str, dict[str, int]], cases: dict[str, int]) -> Iterator[str]:
    def share(part: str) -> str:
        agreed, compared = agreement[part]["agreed"], agreement[part]["compared"]
        return f"{agreed:,} of {count(compared, 'prompt')} ({agreed / compared:.0%})"

    if agreement["all"]["compared"]:
        yield f"The model and the scorer agree on {share('all')}."
    if agreement["close"]["compared"] and agreement["confident"]["compared"]:
        yield f"Where the scorer is confident: {share('confident')}. Elsewhere: {share('close')}."
    if cases["compared"]:
        passing = f"{cases['model_passed']:,} by the model's"
        yield (
            f"Of {count(cases['compared'], 'case')} with these prompts, "
            f"{cases['scorer_passed']:,} pass by the scorer's word and {passing}."
        )
    if cases["model_passed"] < cases["scorer_passed"]:
        yield (
            "The model does worse than the scorer, and its answers now count. "
            "If they look wrong to you, ask a stronger model."
        )


def _differences(answered: Sequence[Prompt]) -> Table:
    def name(skill: str | None) -> Inline:
        return Code(skill) if skill else "no skill"

    def labels(prompt: Prompt) -> Inline:
        assertions = (a for case in prompt.cases for a in case.result.assertions)
        words = (a.skill if a.expected else f"not {a.skill}" for a in assertions)
        return Text(shorten(", ".join(dict.fromkeys(words)), 40))

    rows = [
        (
            Text(shorten(p.question.prompt, 50)),
            name(_scorer_choice(p)),
            name(p.answer.skill),
            labels(p),
        )
        for p in answered
        if p.answer and not _agrees(p)
    ]
    return Table("Where they differ", ("Prompt", "Scorer", "Model", "Expected"), rows)


def _closing(runner: RequestRunner, model: Model, file: FileState) -> Iterator[str]:
    spent = model.engine.spent
    if spent.tokens:
        cost = f" and ${spent.cost_usd:.4f}" if spent.cost_usd else ""
        yield f"Spent {count(spent.tokens, 'token')}{cost}."
    if file.pruned:
        yield f"Dropped {count(file.pruned, 'answer')} that no verdict uses."
    elif file.unused:
        yield f"No verdict uses {count(file.unused, 'stored answer')}: `--prune` drops them."
    if runner.answers:
        agents = dict.fromkeys(prompt.catalog.catalog.agent for prompt in runner.requests)
        route = " ".join(["skill-evals route", *(f"--agent {agent}" for agent in agents if agent)])
        yield f"Commit {code(display(file.path), 200)}. `{route}` now uses it, offline."
    if runner.answers and file.is_new:
        line = f"{os.path.basename(file.path)} merge=union"
        yield f"With the line `{line}` in .gitattributes, git merges it by itself."


def _outcome(prompt: Prompt, runner: RequestRunner, file: FileState, is_dry_run: bool) -> Outcome:
    case = prompt.cases[0].resolved.case if prompt.cases else None
    path = display(case.path if case else file.path, file.root)
    name = shorten(prompt.question.prompt)
    outcome = Outcome("ask", name, "pass", path, case.at.line if case else 1)
    if prompt.answer:
        return outcome._replace(output=prompt.answer.skill or "no skill")
    error = runner.errors.get(prompt) or runner.stopped_by
    if is_dry_run or error is None:
        return outcome._replace(status="skip", message="not asked")
    return outcome._replace(status="error", message=error.message)
