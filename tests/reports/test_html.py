"""The HTML report, in a real browser."""

import os
import shutil

import pytest

from tests.support import case, unavailable

MARKUP = '<img src=x onerror="window.hit=1"></script><script>window.hit=1</script></svg>'


@pytest.fixture
def page():
    browser = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if browser is None:
        unavailable("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        tab = playwright.chromium.launch(executable_path=browser, args=flags).new_page()
        tab.requests = []
        tab.errors = []
        tab.on("request", lambda request: tab.requests.append(request.url))
        tab.on("console", lambda message: tab.errors.append(message.text))
        tab.on("pageerror", lambda error: tab.errors.append(str(error)))
        yield tab


def show(page, project):
    project.run("check", "--profile", "contract", "--output", "report.html")
    page.goto((project.root / "report.html").as_uri())


def test_markup_stays_text_and_findings_can_be_filtered(page, project):
    project.catalog()
    folder = MARKUP.replace(os.sep, "")
    project.write(
        f"skills/{folder}/SKILL.md",
        f"---\nname: '{MARKUP}'\ndescription: 'Scale pods {MARKUP}'\n---\n",
    )
    project.skill("twin", f"Use when: scale pods {MARKUP}")
    project.cases(case(MARKUP, MARKUP, ["deploy"]))
    show(page, project)
    assert page.evaluate("window.hit") is None
    assert page.locator("img").count() == 0
    assert len(page.requests) == 1
    assert page.errors == []
    assert folder in page.inner_text("#checklist")

    def shown():
        return page.locator("#findings tbody tr:visible").count()

    total = shown()
    page.uncheck("[value=warning]")
    assert 0 < shown() < total
    page.select_option("[name=rule]", "description-angle-brackets")
    assert shown() == 2
    page.fill("[name=text]", "TWIN")
    assert shown() == 1
    assert page.inner_text("output") == f"1 of {total}"


def test_the_picture_stays_readable_at_five_hundred_skills(page, project):
    for n in range(500):
        project.skill(
            f"a-fairly-long-skill-name-number-{n}", f"Use when t{n // 4}x meets t{n // 4}y or u{n}."
        )
    show(page, project)
    boxes = page.eval_on_selector_all(
        "#overlap text",
        "all => all.map(t => [t.getBoundingClientRect(), t.closest('svg').getBoundingClientRect()])"
        ".map(([t, svg]) => [t.left, t.top, t.right, t.bottom, svg.right])",
    )
    assert 10 < len(boxes) <= 80
    for at, (left, top, right, bottom, edge) in enumerate(boxes):
        assert bottom - top >= 11
        assert right <= edge
        assert not any(
            left < r and x < right and top < b and y < bottom for x, y, r, b, _ in boxes[:at]
        )
