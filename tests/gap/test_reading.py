import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref.errors import InputError
from coref.gap.rows import read_examples, read_training_documents
from tests.gap.rows import COLUMNS, ROWS, row, write_rows

SOME = [*ROWS[:3], row("q", 'Café, "Lune"; {a} met {b}, and {p} left.', "A", "Ida", "Zoë", "she")]


def table(separator="\t", columns=COLUMNS, order=range(11), end="\n", quoting=csv.QUOTE_MINIMAL):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([cells[index] for index in order] for cells in [columns, *SOME])
    return out.getvalue()


FORMS = {
    "quoted": table(quoting=csv.QUOTE_ALL).encode(),
    "commas": table(",").encode(),
    "semicolons": table(";", end="\r\n").encode("utf-8-sig"),
    "carriage returns": table(end="\r").encode(),
    "utf-16": table().encode("utf-16"),
    "windows-1252": table(",").encode("cp1252"),
    "no final newline": table().rstrip().encode(),
    "blank lines": table(end="\n\n").encode(),
    "title row": ("GAP rows;;;\n;;;\n" + table(";")).encode(),
    "letter case": table(columns=[c.lower() for c in COLUMNS]).replace("TRUE", "true").encode(),
    "other order": table(order=range(10, -1, -1)).encode(),
}


@pytest.mark.filterwarnings("ignore::coref.CorefWarning")
@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_files_rows(form, tmp_path):
    clean = read_examples([write_rows(tmp_path / "clean.tsv", SOME)])
    assert [clean[3].text[slice(*span)] for span in clean[3].targets] == ["Ida", "Zoë", "she"]
    (path := tmp_path / "saved").write_bytes(FORMS[form])
    assert read_examples([path]) == clean


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("A-offset", "3", "A-offset 3 should point at 'Mira'"),
        ("Pronoun-offset", "900", "has only"),
        ("B-offset", "-1", "whole number"),
        ("A-coref", "maybe", "TRUE or FALSE"),
    ],
)
def test_a_bad_row_is_named_with_its_line(column, value, cause, tmp_path):
    bad = list(ROWS[2])
    bad[COLUMNS.index(column)] = value
    with pytest.raises(InputError, match=rf"rows.tsv:3: row '{bad[0]}': .*{cause}"):
        read_examples([write_rows(tmp_path / "rows.tsv", [ROWS[0], bad])])


def test_rows_are_partial_labels_for_training(rows_file):
    first, *_, neither = list(read_training_documents([rows_file]))[:4]
    assert first.char_mentions == ((0, 4), (9, 12), (26, 29))
    assert first.char_clusters == (((0, 4), (26, 29)), ((9, 12),))
    assert [len(cluster) for cluster in neither.char_clusters] == [1, 1, 1]


@given(st.data())
def test_a_damaged_file_gives_sound_rows_or_an_error(tmp_path_factory, data):
    text = table(data.draw(st.sampled_from("\t,;")))
    at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 20))
    path = tmp_path_factory.mktemp("damaged") / "rows"
    path.write_text(text[:at] + data.draw(st.text('\t\n",;0A', max_size=4)) + text[at + cut :])
    try:
        examples = read_examples([path])
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert all(0 <= a < b <= len(e.text) for e in examples for a, b in e.targets)


def test_the_real_files(shared):
    for split, counts in {"development": [874, 925, 201], "validation": [187, 205, 62]}.items():
        classes = [e.gold_class() for e in read_examples([shared / f"data/gap/gap-{split}.tsv"])]
        assert [classes.count(label) for label in range(3)] == counts
