"""The builders of partly labelled text, and the labelling of doubtful cases."""

import json
import re
from collections import Counter
from dataclasses import asdict

import pytest

from coref.document import Document, Span
from coref.errors import InputError
from coref.formats import read_documents
from data_prep import (
    constructions,
    craft,
    doubtful,
    excerpts,
    labelling,
    openings,
    repeated_names,
    winogrande,
)
from data_prep.frames import fill
from data_prep.questions import Sheet


def strings(document):
    return [[document.text[a:b] for a, b in cluster] for cluster in document.char_clusters]


def lines(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


def test_a_frame_gives_the_same_roles_to_either_gender():
    frame = "When he@A came, [A:the {job}] thanked [B:his@A {parent.B}]."
    (his, spans), (hers, _) = (fill(frame, "seed", feminine) for feminine in (False, True))
    job = re.fullmatch(r"When he came, (the .+) thanked his (?:\w*mother|mum|mom)\.", his)[1]
    assert re.fullmatch(rf"When she came, {job} thanked her (\w*father|dad)\.", hers)
    assert [his[a:b] for a, b in spans[0]] == ["he", job, "his"]


def test_every_frame_fills_and_the_genders_balance():
    pronouns, splits = Counter(), Counter()
    for frame in constructions.read_frames():
        made = list(constructions.texts(frame, 2, ["Rain fell on the hills."], seed=0))
        assert made, frame.id
        splits[frame.split] += 1
        for document in made:
            assert not re.search(r"[{}\[\]|¶~]|\w@[A-Z]\b", document.text), frame.id
            assert all(text == text.strip() != "" for c in strings(document) for text in c)
            pronouns.update(re.findall(r"\b(?:he|she)\b", document.text.lower()))
    assert pronouns["he"] == pytest.approx(pronouns["she"], rel=0.02)
    assert 0 < splits["dev"] < splits["train"] / 5


def test_a_repeated_name_becomes_a_pronoun_beside_a_rival():
    text = (
        "Mrs. Orlo opened the shop with Mr. Tavish in the spring. "
        "Later Mrs. Orlo sold the lease and moved away."
    )
    [made] = repeated_names.candidates(Document("shop", text), frozenset({"Later"}))
    assert made.text.endswith("Later she sold the lease and moved away.") and made.partial
    assert strings(made) == [["Mrs. Orlo", "she"], ["Mr. Tavish"]]
    # A pronoun would mislead after a rival of the same gender has taken the subject's place.
    text = "Mrs. Orlo opened the shop. Then Miss Tavish came in. Later Mrs. Orlo sold the lease."
    assert not list(repeated_names.candidates(Document("shop", text), frozenset({"Then", "Later"})))


def test_winogrande_takes_only_a_pronoun_that_fits_both_options(tmp_path):
    def twins(id, rival):
        start = f"The lamp fell on the {rival} because the _ was"
        options = {"option1": "lamp", "option2": rival}
        yield {"qID": f"{id}-1", "sentence": f"{start} loose.", "answer": "1", **options}
        yield {"qID": f"{id}-2", "sentence": f"{start} underneath.", "answer": "2", **options}

    for name in winogrande.FILES.values():
        lines(tmp_path / name, *twins("a", "table"), *twins("b", "books"))
    winogrande.main([str(tmp_path), "--out", str(tmp_path / "out")])
    assert [strings(d) for d in read_documents([tmp_path / "out/train.jsonl"])] == [
        [["The lamp", "it"], ["the table"]],
        [["The lamp"], ["the table", "it"]],
    ]
    with pytest.raises(InputError, match=r"dev\.jsonl:1: not a WinoGrande row"):
        lines(tmp_path / "dev.jsonl", {"qID": "a-1"})
        winogrande.read_twins(tmp_path / "dev.jsonl")


def test_craft_is_cut_between_paragraphs():
    text = "Mice ran, and they hid.\n\nRats saw the mice, and they fled."
    mice, rats = [(0, 4), (14, 18), (34, 42)], [(25, 29), (48, 52)]
    clusters = tuple(tuple(Span(*span) for span in cluster) for cluster in (mice, rats))
    parts = list(craft.parts(Document("a", text, char_clusters=clusters), size=6))
    assert [strings(part) for part in parts] == [[["Mice", "they"]], [["Rats", "they"]]]


@pytest.fixture
def sheets(tmp_path):
    phrases = [Span(0, 3), Span(9, 17), Span(19, 21)]
    sheet = Sheet("story", 6, "Ada sold the mill. It burned.", phrases, asked=[2], guesses=[0])
    assert sheet.shown() == "Ada0 sold [the mill]1. It2?0 burned."
    return lines(tmp_path / "sheets.jsonl", asdict(sheet))


def test_labels_are_stored_without_their_text_and_tied_to_it(sheets, tmp_path, capsys):
    (answers := tmp_path / "answers.txt").write_text("0: 1=2 0\n")
    labelling.main(["store", sheets, str(answers)])
    (labels := tmp_path / "labels.jsonl").write_text(stored := capsys.readouterr().out)
    assert "mill" not in stored

    def built(text):
        prose = lines(tmp_path / "prose.jsonl", {"id": "story", "text": text})
        doubtful.main([prose, "--labels", str(labels), "--out", str(tmp_path), "--trees", "none"])
        return list(read_documents([tmp_path / "train.jsonl", tmp_path / "dev.jsonl"]))

    [document] = built("Mills\nAda sold the mill. It burned.")
    assert strings(document) == [["Ada"], ["the mill", "It"]] and document.partial
    with pytest.raises(InputError, match="story is not the text that was labelled"):
        built("Mills\nAda sold the barn. It burned.")


@pytest.mark.parametrize("answer", ["0: 1=2 2", "0: 1=3", "1: 0", "0: 1=it"])
def test_a_bad_answer_is_refused_with_its_line(sheets, tmp_path, answer):
    (answers := tmp_path / "answers.txt").write_text(f"\n{answer}\n")
    with pytest.raises(InputError, match=r"answers\.txt:2: "):
        labelling.main(["store", sheets, str(answers)])


def test_excerpts_hold_every_word_once_with_its_labels_and_speaker():
    sentences = [[f"Ann{number}", "saw", "her", "."] for number in range(12)]
    speakers = [f"speaker {word // 12}" for word in range(48)]
    clusters = [[(0, 1), (46, 47)], *([(n, n + 1), (n + 2, n + 3)] for n in range(4, 44, 4))]
    whole = Document.from_words("d", sentences, speakers=speakers, clusters=clusters)
    parts = list(excerpts.excerpts(whole))
    assert [word for part in parts for word in part.words] == list(whole.words)
    assert [name for part in parts for name in part.speakers] == speakers
    found = [cluster for part in parts for cluster in strings(part)]
    assert sorted(found) == sorted([["Ann0"], ["her"], *strings(whole)[1:]])
    assert all(part.sentences[-1].end == len(part.words) for part in parts)


@pytest.mark.parametrize(
    ("title", "text", "topic"),
    [
        (
            "Salt Road (film)",
            "Salt Road (also Salzweg) is a 1963 film about Hull. It was shot in 1962. "
            "The film was a success. The studio closed in 1970.",
            ["Salt Road (also Salzweg)", "It", "The film"],
        ),
        (
            "Ada Quill",
            "Ada Quill (born 1950) is a painter from Hull. She taught. Quill has lived in Leeds.",
            ["Ada Quill (born 1950)", "She", "Quill"],
        ),
        ("Norvik", "Norvik is a town in Norway. It is thought that Vikings founded it.", None),
        ("Tom Orrin", "Tom Orrin is the founder of Norvik. It sells ships. He sails.", None),
        ("Norvik", "Norvik is a town in Norway. The harbour opened in 1970. It is small.", None),
        ("Hull", "The bridge is a landmark of Hull. It opened in 1981.", None),
    ],
)
def test_an_opening_links_its_topic_only_while_it_is_the_subject(parser, title, text, topic):
    found = openings.opening(Document("wiki", text, extra={"title": title}))
    made = found and openings.labelled(next(parser.parse([found])))
    assert (made and strings(made)[0]) == topic
    if made:
        assert made.partial and ["Hull"] in strings(made)
