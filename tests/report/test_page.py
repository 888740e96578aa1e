"""The HTML report, in a browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report at a phone's width, and fails the test at any message or request."""
    page = browser.new_page(viewport={"width": 360, "height": 700})
    path = tmp_path / "report.html"
    messages, requests = [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: messages.append(message))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(report):
        report.save(path)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert (messages, requests) == ([], [path.as_uri()])


def visible_verdicts(page):
    return page.locator(".etd-step > .etd-badge:visible").all_inner_texts()


def test_an_authors_markup_shows_as_text(show, marked_up):
    page = show(marked_up)
    text = page.inner_text("body")
    for markup in ("<s>a%&_é.tex", "(<b>1</b>)", "<i>Bounds</i>", "<img src=x onerror=alert(1)>", "</pre><u>"):
        assert markup in text
    assert "<script>" in page.text_content("main")
    assert page.locator("script, img, s, i, u, b b, math [href]").count() == 0


def test_the_filter_leaves_what_needs_attention(show, marked_up):
    page = show(marked_up)
    everything = [step.verdict for step in marked_up.steps]
    assert visible_verdicts(page) == everything
    assert not page.is_visible(".etd-step .etd-again")
    page.check("#filter")
    assert visible_verdicts(page) == [verdict for verdict in everything if verdict != "proved"] != everything
    assert page.is_visible(".etd-problem")
    assert page.is_visible(".etd-step .etd-again"), "a step keeps its left side when the step before it is hidden"
    page.uncheck("#filter")
    assert visible_verdicts(page) == everything


def test_wide_formulas_scroll_on_a_phone_and_are_broken_in_print(show, marked_up):
    page = show(marked_up)
    overflows = "boxes => boxes.some(box => box.scrollWidth > box.clientWidth + 1)"
    assert page.eval_on_selector_all(".etd-scroll", overflows)
    assert not page.eval_on_selector_all("html", overflows)
    page.emulate_media(media="print")
    assert not page.eval_on_selector_all(".etd-scroll", overflows)


def test_the_paper_has_every_step_and_links_that_lead_somewhere(show, whole_paper):
    page = show(whole_paper)
    assert visible_verdicts(page) == [step.verdict for step in whole_paper.steps]
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.eval_on_selector_all("a", "links => links.every(link => document.querySelector(link.hash))")
    assert page.locator(".etd-method a").count() == sum(len(step.uses) for step in whole_paper.steps) > 0
    assert "\\" not in "".join(page.locator("math").all_text_contents())


def test_a_link_to_a_repair_works_under_the_filter(show, whole_paper):
    page = show(whole_paper)
    page.check("#filter")
    link = page.locator("main .etd-repair a").first
    repair = page.locator(link.get_attribute("href") + " .etd-step").first
    assert not repair.is_visible()
    link.click()
    assert repair.is_visible()
