import re
from html import unescape

from tests.scored import scored

MARKUP = "[Tom|1] met [Ann & Co|2] <b>. [He|3 1] paid [them|4 2=.6]."


def resolved_part(page):
    return re.search(r'<div class="resolved".*?>(.*)</div>\n</section>', page, re.DOTALL)[1]


def test_the_page_holds_the_resolved_text_with_its_edits_marked(parser):
    result = scored(MARKUP, parser)
    part = resolved_part(result.to_html())
    assert '<del>He</del><ins title="probability 0.99">Tom</ins>' in part
    assert 'title="unsure; best guess Ann &amp; Co, 0.60">them<' in part
    for hidden, text in (("del", result.resolved_text()), ("ins", result.text)):
        assert unescape(re.sub(f"<{hidden}.*?</{hidden}>|<.*?>", "", part)) == text


def test_a_text_without_pronouns_offers_no_resolved_text(parser):
    assert 'class="resolved"' not in scored("[Tom|1] left. [Tom|2 1] ran.", parser).to_html()
