"""The page in a real browser. Skipped without Chromium on PATH."""

import shutil

import pytest

from coref.views import html
from tests.marked import marked

STORY = "[Ines|1] lost [[her|1 0.9] badge|2]. [Omar|3] found [it|2], and [he|3] rang [her|1 0.7]."
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    page, complaints = browser.new_page(), []
    page.on("pageerror", complaints.append)
    page.on("console", lambda message: complaints.append(message.text))

    def show(content):
        path = tmp_path / "page.html"
        path.write_text(content, encoding="utf-8", newline="")
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert complaints == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def test_hovering_lights_a_chain_and_clicking_keeps_it(show):
    page = show(marked(STORY).to_html())
    assert texts(page, "li bdi") == ["Ines", "her badge", "Omar"]
    assert texts(page, "li .count") == ["3", "2", "2"]
    page.hover(".m .m")
    assert texts(page, ".m.lit") == ["Ines", "her", "her"]
    assert texts(page, "[role=status]") == ["Ines: 2 of 3\nprobability 0.90\ncharacters 10:13"]
    page.hover("h2")
    assert texts(page, ".m.lit") == []
    page.click(".m:text-is('he')")
    page.hover("h2")
    assert texts(page, ".m.lit") == ["Omar", "he"]
    page.click("[aria-label='Next mention']")
    assert texts(page, ".current") == ["Omar"]


def test_the_keyboard_reaches_every_entity_and_mention(show):
    page = show(marked(STORY).to_html())
    press(page, "Tab Tab ArrowDown Enter")
    assert texts(page, "[aria-pressed=true] bdi") == texts(page, ".current") == ["her badge"]
    press(page, "ArrowRight")
    assert texts(page, ".current") == ["it"]
    press(page, "Escape")
    assert texts(page, ".current, .lit, [aria-pressed=true]") == []
    press(page, "Tab Tab Tab ArrowLeft ArrowLeft Enter ArrowLeft")
    assert texts(page, ".current") == texts(page, "[aria-pressed=true] bdi") == ["Omar"]


def test_wrong_and_missed_links_can_be_stepped_through(show):
    gold = marked("[Ines|1] lost [her|1] badge. [Omar|2] found it, and [he|2] rang her.")
    result = marked("[Ines|1] lost her badge. [Omar|2] found it, and [he|2] rang [her|2].")
    page = show(result.to_html(gold.document.char_clusters))
    page.click("button:text('1 wrong link')")
    assert page.get_attribute(".current", "data-at") == "48:51"
    page.click("button:text('1 missed link')")
    assert page.get_attribute(".current", "data-at") == "10:13"


def test_markup_is_shown_as_text(show):
    markup = "<script>document.title = 'ran'</script> &amp; \"x\"\r\n"
    result = marked(f"[Ann|1] {markup} [she|1]", id=markup.strip())
    page = show(result.to_html())
    assert texts(page, ".text") == [result.text]
    assert texts(page, "h2") == [page.title()] == [result.id]


@pytest.mark.parametrize("notebook", [False, True])
def test_documents_on_one_page_are_independent(show, notebook):
    results = [marked(STORY), marked("Rain fell."), marked("[Ann|1] left; [she|1] ran.")]
    if notebook:
        page = show("".join(result._repr_html_() for result in results))
    else:
        page = show(html.page_head() + "".join(map(html.page_part, results)) + html.page_tail())
    page.click(".text:has-text('Rain')")
    press(page, "ArrowRight Enter")
    page.click(".m:text-is('she')")
    assert texts(page, ".following .m.lit") == texts(page, ".m.lit") == ["Ann", "she"]


def test_a_book_draws_only_what_is_in_view_and_jumps_to_its_end(show):
    paragraph = STORY + " The rain went on." * 20 + "\n\n"
    page = show(marked(paragraph * 1200).to_html())
    drawn = "mention => mention.checkVisibility({contentVisibilityAuto: true})"
    assert not page.locator(".m").last.evaluate(drawn)
    press(page, "Tab Enter ArrowLeft")
    assert "Ines: 3600 of 3600" in page.text_content("[role=status]")
    expect = pytest.importorskip("playwright.sync_api").expect
    expect(page.locator(".current")).to_be_in_viewport(timeout=60_000)
