"""`--summary` stays under GitHub's 1 MiB, and what it holds is whole Markdown."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from skill_evals.model.document import Document, Folded, Notes, Paragraph, Section, Table
from skill_evals.model.inline import Code, separated
from skill_evals.reports import markdown
from skill_evals.reports.job_summary import abridged, append_summary

MIB = 1024 * 1024
NOTE = "**Left out, as a summary must stay under 1 MiB:** "


def uploaded_size(text):
    """A Windows runner uploads the text with CRLF."""
    return len(text.replace("\n", "\r\n").encode())


def html(text):
    return MarkdownIt("commonmark").enable("table").render(text)


def broken_links(project, skills, links):
    for skill in range(skills):
        lines = (f"[it](references/{'é' * 30}-{skill}-{n}.md)\n" for n in range(links))
        project.skill(f"s{skill}", body="".join(lines))


def test_a_summary_that_fits_is_the_whole_report(project):
    broken_links(project, 2, 20)
    done = project.run("lint", "--format", "markdown", "--summary", "summary.md")
    assert project.read("summary.md") == done.out
    assert done.err == ""


def test_a_long_report_is_cut_in_the_summary_alone(project):
    broken_links(project, 100, 80)
    project.skill("z", extra="licence: MIT")
    done = project.run("lint", "--output", "report.md", "--summary", "summary.md")
    summary = project.read("summary.md")
    assert done.status == 1
    assert MIB - 1000 < uploaded_size(summary) < MIB
    assert "**Failed:** 8,000 errors" in summary
    assert "`licence`" in summary
    assert summary.count("<details>") == summary.count("</details>")
    missing = int(re.search(r"\*([\d,]+) more left out", summary)[1].replace(",", ""))
    assert summary.count("leads nowhere") + missing == 8000
    assert f'{NOTE}part of "What to fix" and part of "Checklist". ' in summary
    assert summary.endswith("--output report.md` writes the whole report.\n")
    assert done.err.startswith("The summary is cut short in summary.md")
    assert project.read("report.md").count("leads nowhere") == 8000
    assert "report-outdated" not in project.data("lint", "--verify-report", "report.md").rules


@pytest.mark.parametrize("earlier", ["x" * (MIB - 3000), "x\n" * (MIB // 3 - 1000)], ids=len)
def test_what_the_file_holds_already_counts(project, earlier):
    broken_links(project, 2, 20)
    project.write("summary.md", earlier)
    project.run("lint", "--summary", "summary.md")
    summary = project.read("summary.md")
    assert summary.startswith(earlier)
    assert uploaded_size(summary) < MIB
    assert NOTE in summary


@pytest.mark.parametrize("size", [MIB - 20, MIB, MIB + 20])
def test_a_full_file_is_left_alone_and_the_verdict_stands(project, size):
    project.catalog()
    file = project.write("summary.md", "x" * size)
    done = project.run("lint", "--summary", "summary.md")
    assert done.status == 0
    assert file.stat().st_size == size
    assert done.err.startswith("The summary has no room in summary.md")


@pytest.mark.parametrize("earlier", ["text", "<h1>Build</h1>\n", "<p>a</p>\r\n", "```\na\n```"])
def test_the_title_is_no_part_of_what_came_before(project, earlier):
    project.catalog()
    project.write("summary.md", earlier)
    project.run("lint", "--summary", "summary.md")
    assert "<h1>Skill compliance report</h1>" in html(project.read("summary.md"))


def test_the_results_of_tests_are_cut_too(project):
    table = Table("", ("Case", "Result"), [(f"case {n} {'x' * 99}", "PASS") for n in range(12_000)])
    section = Section("greeter", blocks=[table, Notes("Failed", ["the last case"])])
    told = []
    append_summary("summary.md", Document("Skill tests", "FAIL", "", [section]), told.append)
    summary = project.read("summary.md")
    assert uploaded_size(summary) < MIB
    assert "### Failed\n\n- the last case\n" in summary
    assert len(told) == 1


def test_one_long_paragraph_keeps_its_start():
    places = Paragraph(separated((Code(f"skills/s{n}/SKILL.md:1") for n in range(999)), ", "))
    section = Section("What to fix", blocks=[Folded("999 places", places)])
    text = abridged(Document("Report", "FAIL", "", [section]), 2000)
    assert "`skills/s50/SKILL.md:1`" in text
    assert "\n\n*The rest left out.*\n\n</details>\n\n" in text


def test_the_note_tells_a_missing_section_from_a_cut_one():
    sections = [Section(title, blocks=[Notes("", ["an item"] * 99)]) for title in "ABC"]
    text = abridged(Document("Report", "FAIL", "", sections), 1800)
    assert f'{NOTE}part of "B" and all of "C". ' in text


def random_document(chance):
    def words():
        return "w" + "".join(chance.choices("ab é😀|<`*", k=chance.choice([3, 30, 300])))

    def block():
        size = chance.choice([1, 5, 60])
        body = chance.choice(
            [
                Table(words(), ("a", "b"), [(words(), Code(words())) for _ in range(size)]),
                Notes("", [f"{words()}\n{words()}" for _ in range(size)]),
                Paragraph(separated([Code(words()) for _ in range(size)], ", ")),
                Paragraph(words() * size),
            ]
        )
        return Folded(words(), body) if chance.random() < 0.4 else body

    titles = [chance.choice(["", words()]) for _ in range(4)]
    sections = [Section(title, [words()], [block(), block()]) for title in titles]
    return Document("Report", "FAIL", "some failed", sections)


@pytest.mark.parametrize("seed", range(40))
def test_any_cut_fits_and_leaves_whole_blocks(seed):
    chance = random.Random(seed)
    document = random_document(chance)
    whole = markdown.write(document)
    room = chance.randrange(1500, uploaded_size(whole))
    text = abridged(document, room)
    assert uploaded_size(text) <= room
    assert text.startswith("# Report\n\n**FAIL:** some failed\n\n")
    page = html(text)
    assert page.splitlines()[-1].startswith("<p><strong>Left out")
    assert page.count("<details>") == page.count("</details>")
    assert page.count("<table>") == text.count("|---|---|")
    rows = {line for line in text.splitlines() if line.startswith(("|", "- ", "  - ", "#"))}
    assert rows <= set(whole.splitlines())
