"""The server's page in a real browser. Skipped without Chromium on PATH."""

import pytest

from tests.server.clients import OTTO
from tests.views.test_browser import browser  # noqa: F401


@pytest.fixture
def page(browser):  # noqa: F811
    page, complaints = browser.new_page(), []
    page.set_default_timeout(120_000)
    page.on("pageerror", complaints.append)
    page.on("console", lambda message: complaints.append(message.text))
    yield page
    page.close()
    assert [text for text in map(str, complaints) if "Failed to load resource" not in text] == []


def submit(page, text):
    page.fill("#text", text)
    page.click("#go")


def test_pasted_text_gives_clusters_and_resolved_text(page, serve):
    client = serve()
    page.goto(client.url)
    assert not page.is_visible("#token")
    page.select_option("#markup", "plain")
    for text in (f"🎹 <img src=x onerror=alert(1)> </script>\n\n{OTTO}", OTTO):
        submit(page, text)
        page.wait_for_selector("#result")
        expected = client.resolve(text, markup="plain").body
        assert page.text_content("#resolved") == expected["resolved"]
        assert page.locator("#resolved mark").count() == len(expected["edits"])
        assert page.locator("#result img").count() == 0
    page.hover(".m:text-is('his')")
    assert page.locator(".m.lit").all_text_contents() == ["Otto", "his", "He"]


def test_progress_cancelling_and_errors(page, serve, model):
    client = serve(max_body_size=200, token="sesame")
    page.goto(client.url)

    def error(text):
        submit(page, text)
        return page.wait_for_selector("#error").text_content()

    assert "token" in error(OTTO)
    page.fill("#token", "sesame")
    assert "over the limit of 200 bytes" in error(OTTO * 9)
    submit(page, "Hold on.")
    assert model.holding.wait(60)
    assert page.is_visible("#progress") and page.is_disabled("#go")
    assert page.text_content("#status") == "Resolving 2 words…" and page.is_hidden("#error")
    page.click("#cancel")
    page.wait_for_selector("#status:text('Cancelled')")
    client.wait_for_pending(0)
    page.context.set_offline(True)
    assert "cannot be reached" in error(OTTO)
