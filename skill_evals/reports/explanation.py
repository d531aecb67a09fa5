"""The answer of `why`, for a terminal, a program or a comment."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from skill_evals.model.explanation import Explanation, Ranked
from skill_evals.reports.check.summary import ROUTING_CAVEAT, TOO_CLOSE
from skill_evals.reports.json import FORMAT_VERSION, attributes, dumps
from skill_evals.reports.markdown import table
from skill_evals.reports.markdown_escape import code, escape, prose
from skill_evals.reports.terminal import PLAIN, Style, joined, padded
from skill_evals.util.text import listed, printable, shorten

FORMATS = ("text", "json", "markdown")
_MAX_WORDS = 8

Mark = Callable[[str], str]


def write(answer: Explanation, format: str, style: Style = PLAIN) -> str:
    """The ranking, the verdict, and what an expected skill lacks."""
    if format == "json":
        return dumps(_data(answer))
    prompt = f'"{shorten(answer.prompt, 200)}"'
    if answer.case is not None:
        prompt += f" (case {shorten(answer.case)})"
    if format == "markdown":
        rows = [
            (_rank(r), code(r.skill), f"{r.score:.3f}", _parts(r, code)) for r in answer.ranking
        ]
        ranking = [table(("Rank", "Skill", "Score", "From"), rows)] if rows else []
        blocks = [f"Prompt: {escape(prompt)}", *ranking, *_sentences(answer, code)]
        blocks += [*map(prose, answer.notes), ROUTING_CAVEAT]
        return "\n\n".join(blocks) + "\n"
    names = padded([row.skill for row in answer.ranking])
    lines = []
    for row, name in zip(answer.ranking, names, strict=True):
        start = f"  {_rank(row):>2}  {style.paint(name, 'bold')}  {row.score:.3f}"
        lines.append(f"{start}  {printable(_parts(row, str))}".rstrip())
    sentences = [*_sentences(answer, str), *answer.notes]
    return joined([[printable(prompt)], lines, list(map(printable, sentences))])


def write_all(answers: Sequence[Explanation], format: str, style: Style = PLAIN) -> str:
    """The same for many prompts. Markdown gives the caveat once."""
    if format == "json":
        return dumps({"format_version": FORMAT_VERSION, "prompts": list(map(_data, answers))})
    *texts, last = [write(answer, format, style) for answer in answers] or [""]
    return "\n".join([*(text.removesuffix(f"\n{ROUTING_CAVEAT}\n") for text in texts), last])


def _data(answer: Explanation) -> dict[str, object]:
    ranked = "skill rank score words named adjustment"
    expected = "skill wins visible lacks turned_away rival rival_words"
    return {
        "format_version": FORMAT_VERSION,
        **attributes(answer, "prompt agent has_words winner score runner_up margin confident"),
        "ranking": [attributes(row, ranked) for row in answer.ranking],
        "expect": answer.expect and attributes(answer.expect, expected),
        "notes": answer.notes,
        **(attributes(answer, "case") if answer.case is not None else {}),
    }


def _rank(row: Ranked) -> str:
    return str(row.rank or "-")


def _shares(shares: Mapping[str, float], mark: Mark) -> list[str]:
    items = list(shares.items())
    found = [f"{mark(word)} {share:.3f}" for word, share in items[:_MAX_WORDS]]
    if rest := items[_MAX_WORDS:]:
        found.append(f"{len(rest)} more {sum(share for _, share in rest):.3f}")
    return found


def _parts(row: Ranked, mark: Mark) -> str:
    parts = _shares(row.words, mark)
    if row.named:
        parts.insert(0, f"({'called' if row.named == 'call' else 'named'}) {row.adjustment:.3f}")
    elif row.adjustment < 0:
        parts.append(f"(another skill is called) {row.adjustment:.3f}")
    return ", ".join(parts)


def _sentences(answer: Explanation, mark: Mark) -> Iterator[str]:
    if answer.winner is None and not answer.has_words:
        yield "No skill wins: the prompt has no words that carry meaning."
    elif answer.winner is None:
        yield "No skill wins: none has a word of this prompt in its name or description."
    else:
        second = answer.runner_up
        rival = f", {answer.margin:.3f} ahead of {mark(second)}" if second else ""
        how = f"wins clearly{rival}" if answer.confident else f"leads{rival}: {TOO_CLOSE}"
        yield f"Verdict: {mark(answer.winner)} {how}."
    expect = answer.expect
    if expect is None:
        return
    skill = mark(expect.skill)
    if not expect.visible:
        yield f"This agent does not list {skill} for its model, so only a call by name reaches it."
        return
    if expect.lacks:
        yield f"Words that {skill} lacks: {', '.join(map(mark, expect.lacks))}."
    elif answer.has_words:
        yield f"Words that {skill} lacks: none."
    if expect.turned_away:
        turned = listed([mark(word) for word in expect.turned_away])
        yield f"It has {turned} only where it says what it is not for."
    if expect.rival and expect.rival_words:
        leads = ", ".join(_shares(expect.rival_words, mark))
        yield f"Words that give {mark(expect.rival)} its lead: {leads}."
