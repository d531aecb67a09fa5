"""Catalogs with planted faults, so that each branch of each report writer shows."""

from tests.support import BODY, case

# What Markdown, HTML, XML, a terminal or a CI runner would act on, and text of double width.
HOSTILE = '<b>&"x"</b> | `a` *b* [c](d) @e #1 $f$ 100% http://g ::error:: ##[h] \x1b[31m 表单'
HOSTILE_NAME = "<i>_odd & 名,`x`|"

CHANGELOG = "# Changelog\n\n## 1.0.0 - 2026-01-05\n\n- First release.\n"
INVOICES = (
    "Total the unpaid invoices of a month. Use when the user asks which invoices are overdue."
)


def plant_branch(project):
    """A branch that has broken some skills of `main`, and moved some prompts."""
    _plant_main(project)
    project.branch()
    _edit_versions(project)
    _edit_routing(project)


def _plant_main(project):
    project.catalog()
    for name in ("pdf-forms", "deploy"):
        project.write(f"skills/{name}/CHANGELOG.md", CHANGELOG)
    project.edit(
        "skills/deploy/SKILL.md", "version:", "triggers: [scale pods, bake bread]\nversion:"
    )
    project.skill("invoices", INVOICES)
    project.skill("billing", INVOICES.replace("Total", "Sum"))
    project.skill("dunning", f"{INVOICES.replace('Total', 'Chase')} For a total, use billing.")
    project.skill("pdf-text", 'Extract the text of a PDF. Use when the user says "run OCR".')
    project.skill("old-notes", "Keep minutes. Use when a meeting ends.", version="2.0.0")
    project.skill("retired", "Send a fax. Use when the user has a fax number.", body="Dial.\n")
    project.write(
        f"skills/{HOSTILE_NAME}/SKILL.md",
        f"---\nname: odd\ndescription: 填写表单 and translate menus #1 {'cut off ' * 14}\n"
        "licence: MIT\n---\nSee [it](<references/a b%.md>).\n",
    )
    project.write("plugins/kit/.claude-plugin/plugin.json", {"name": "kit", "version": "0.3.0"})
    project.skill(
        "deploy",
        "Publish a static website to a CDN. Use when the user wants a site online.",
        version=None,
        under="plugins/kit/skills",
    )
    project.cases(
        case("visa", "fill in my visa application", ["pdf-forms"], ["pdf-text"]),
        case("chart", "chart this CSV data", ["spreadsheets"]),
        case("overdue", "which invoices are overdue", ["invoices"]),
        case("hard", "what did I change today", ["commit-messages"], known_hard=True),
        case("mended", "draft a commit message", ["commit-messages"], known_hard=True),
        case("graph", "draw a graph", avoid=["pdf-forms"]),
        case("weather", "will it rain on Sunday", avoid=["pdf-forms"], type="negative"),
        case("<odd> `id`,|", f"pivot tables {HOSTILE}", ["pdf-text"]),
    )
    project.write(
        "skills/spreadsheets/evals/trigger_set.json",
        [
            {"query": "build an Excel workbook with formulas", "should_trigger": True},
            {"query": "add up the numbers in a scanned PDF", "should_trigger": True},
        ],
    )
    entries = [
        {"path": f"skills/{HOSTILE_NAME}/SKILL.md", "rule": "name-folder-mismatch"},
        {"path": "skills/billing/SKILL.md", "rule": "link-broken", "subject": "gone.md"},
    ]
    project.write("skill-evals-baseline.json", {"format_version": 1, "findings": entries})


def _edit_versions(project):
    project.edit("skills/pdf-forms/SKILL.md", "Do it.", "See [the fields](references/fields.md).")
    project.edit("skills/deploy/SKILL.md", "1.0.0", "1.1.0")
    project.edit("skills/deploy/CHANGELOG.md", "## 1.0.0", "## 1.1.0\n\n- More.\n\n## 1.0.0")
    project.edit("plugins/kit/skills/deploy/SKILL.md", "Do it.", "Upload it.")
    project.skill(
        "domains",
        "Register a domain. Use when the user needs DNS records.",
        version=None,
        under="plugins/kit/skills",
    )
    project.remove("skills/retired")
    project.remove("skills/old-notes")
    project.skill("notes", "Keep minutes. Use when a meeting ends.")


def _edit_routing(project):
    project.skill(
        "charts",
        "Chart CSV data as a graph. "
        "Use when the user needs CSV data charted, or wants a budget sheet.",
        body=BODY.replace("## Verification", "## Later"),
    )
    project.skill("pdf-text", "Extract the text of a PDF. Use when a file has to be read.")


def plant_crowd(project):
    """So many findings, changes, pairs and cases that the reports group, cut and fold them."""
    numbers = range(1, 23)
    for number in numbers:
        project.skill(f"s{number:02}", f"Convert units to system{number}. Use when converting.")
    project.branch()
    for number in numbers:
        path = f"skills/s{number:02}/SKILL.md"
        project.edit(path, "version: 1.0.0", "version: 1.0.1\nlicence: MIT")
        if number <= 13:
            project.edit(path, "Do it.", f"See [it](references/{number}.md).")
        if number <= 4:
            project.edit(path, f"name: s{number:02}", f"name: other{number}")
    project.cases(
        *(case(f"c{n}", f"system{n % 22 + 1}", [f"s{n % 22 + 1:02}"]) for n in range(101))
    )


def plant_sound(project):
    """A catalog with no fault, outside git."""
    project.catalog()
