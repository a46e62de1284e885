"""The page to paste text into, and what it is sent to show."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from string import Template

from fastapi.responses import HTMLResponse

from coref.batch.rendering import Rendering
from coref.document import Document
from coref.io.json_records import dump_line
from coref.result.resolution import Resolution
from coref.text.language import looks_foreign
from coref.views.html import page_part


def form(needs_token: bool) -> HTMLResponse:
    """It is one file, and its only requests go to this server."""
    script = _asset("page.js") + _asset("serve.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; "
        "connect-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'"
    )
    content = Template(_asset("serve.html")).substitute(
        style=_asset("page.css") + _asset("serve.css"),
        script=script,
        token_hidden="" if needs_token else "hidden",
    )
    return HTMLResponse(content, headers={"Content-Security-Policy": policy})


def view(rendering: Rendering, given: Document, result: Resolution) -> str:
    """The clusters as HTML, and the resolved text as stretches: kept, replaced, kept and so on."""
    result = result.above(rendering.min_probability or 0.0)
    rewrite, stretches, done = rendering.rewrite(result), [], 0
    for edit in rewrite.edits:
        stretches += [(given.text[done : edit.start], None), (edit.replacement, edit.original)]
        done = edit.end
    stretches.append((given.text[done:], None))
    foreign = looks_foreign(given.text)
    return dump_line({"clusters": page_part(result), "resolved": stretches, "foreign": foreign})


@cache
def _asset(name: str) -> str:
    return (files("coref") / "assets" / name).read_text(encoding="utf-8")
