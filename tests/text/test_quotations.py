import pytest

from coref.text.english.quotations import paragraph_breaks, quotations


@pytest.mark.parametrize(
    "marked",
    [
        "<\"Go,\"> she said, <“now.”> <«Oui»> and <``so''>.",
        "<'I can't,'> said the twins' aunt. <‘It’s late.’>",
        "<“He said ‘no’ to me.”> The <'facts'> are few, and the <'law'> is plain.",
        "The twins' cat, the '90s, a 6\" nail and 'im.",
        '<" Go , "> she said . The servants \' hall was dark . <" No ! "> <" Yes . ">',
        "<' Edith ! '> said Margaret , <' the boys ' boots are wet . '>",
        '<"One.\n\n"Two.\n\n"Three,"> he said.\n\n<"Four.">',
        '<"One.\n"Two,"> he said.',
        "<‘One.\n\n‘Two.’>",
        '<"Never closed.>\n\nShe left. <"Closed.">',
        'A stray" mark, then <"speech."> And "" nothing.',
        "",
    ],
)
def test_quotations(marked):
    text = marked.replace("<", "").replace(">", "")
    expected = [part.partition(">")[0] for part in marked.split("<")[1:]]
    assert [text[start:end] for start, end in quotations(text)] == expected


@pytest.mark.parametrize(
    ("text", "breaks"),
    [
        ("One.\nTwo.\nThree", [4, 9]),
        ("A line that\nis wrapped.\nIt goes\non and\non.\n\nNext.", [42]),
        ("One line.", []),
    ],
)
def test_paragraph_breaks(text, breaks):
    assert paragraph_breaks(text) == breaks
