import copy
import csv
import json
import subprocess
import sys
from itertools import count, islice

import pytest

import coref
from coref.cli.main import main
from coref.entities.across import index, things
from coref.entities.across.table import read_table
from coref.io.tables import inert_cell
from experiments.entities.across_size import documents

BOXING = "Boxing heavyweight champion knockout rounds referee gloves rematch trainer punches belts."
FARMING = "Barley harvest tractor drought acres cattle silage orchard fencing lambs subsidy."
LONG = pytest.param("+A" * 70_000, id="long")


def line(*entities, about=BOXING):
    """Each entity is ``type:alias|alias``. A word in lower case is a mention but no alias."""
    text, found = "", []
    for entity in entities:
        kind, _, phrases = entity.partition(":")
        phrases, mentions = phrases.split("|"), []
        for phrase in phrases:
            mentions.append([len(text), len(text) + len(phrase)])
            text += f"{phrase}. "
        aliases = [phrase for phrase in phrases if not phrase.islower()]
        found.append({"name": phrases[0], "type": kind, "aliases": aliases, "mentions": mentions})
    return {"text": text + about, "entities": found}


def keys(lines, **options):
    return [e["key"] for result in coref.link(lines, **options) for e in result["entities"]]


def rows(table):
    with table.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def table(tmp_path):
    return tmp_path / "keys.csv"


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "results.jsonl"
    lines = [line("person:Ada Quill|she", "object:a boat"), line("person:Quill", "place:Hull")]
    path.write_text("".join(json.dumps(one) + "\n" for one in lines))
    return path


@pytest.mark.parametrize(
    "one, other",
    [
        ("person:Ada Quill", "person:Dr. ADA QUILL"),
        ("person:Ada Quill", "person:Quill"),
        ("person:Quill", "person:Ada Quill"),
        ("person:Frederick C. Quill", "person:Fred Quill"),
        ("organization:Brindle Corp.", "organization:Brindle"),
        ("organization:Hull Boxing Federation|HBF", "organization:the HBF"),
        ("organization:Harvard University", "organization:Harvard"),
        ("place:Yucatán", "place:Yucatan"),
        ("place:the U.S.", "place:the United States"),
    ],
)
def test_one_thing_has_one_key(one, other):
    assert len(set(keys([line(one), line(other)]))) == 1


@pytest.mark.parametrize(
    "one, other",
    [
        ("person:Ada Quill|Quill", "person:Tom Quill|Quill"),
        ("person:Paul Quill", "person:Paula Quill"),
        ("person:Mr. Quill", "person:Mrs. Quill"),
        ("person:Tom Quill Jr.", "person:Tom Quill Sr."),
        ("person:Sam Quill|he", "person:Sam Quill|she"),
        ("person:Jack London|London", "place:London"),
        ("place:Virginia", "place:West Virginia"),
        ("event:the Apollo 11 Mission", "event:the Apollo 13 Mission"),
        ("object:a boat", "object:a boat"),
    ],
)
def test_two_things_have_two_keys(one, other):
    assert len(set(keys([line(one), line(other)]))) == 2


def test_a_full_name_needs_no_context():
    assert len(set(keys([line("person:Ada Quill"), line("person:Ada Quill", about=FARMING)]))) == 1


def test_a_surname_needs_context():
    first, second = keys([line("person:Ada Quill"), line("person:Quill", about=FARMING)])
    assert first != second


def test_context_chooses_between_namesakes_and_a_tie_stays_apart():
    ada, tom, quill = line("person:Ada Quill"), line("person:Tom Quill"), line("person:Quill")
    found = keys([ada, line("person:Tom Quill", about=FARMING), quill])
    assert found[2] == found[0]
    *_, doubtful = linked = list(coref.link([ada, tom, quill]))
    assert len({result["entities"][0]["key"] for result in linked}) == 3
    assert 0.5 <= doubtful["entities"][0]["key_probability"] < 0.7


def test_entities_of_one_document_never_share_a_key():
    first, short, full = keys([line("person:Ada Quill"), line("person:Quill", "person:Ada Quill")])
    assert first == full != short


def test_it_is_lazy_and_copies_its_input():
    given = line("place:Hull") | {"mine": [1]}
    before = copy.deepcopy(given)
    first, second = islice(coref.link(given for _ in count()), 2)
    assert given == before and second["mine"] == [1]
    assert first["entities"][0]["key_probability"] == 1 > second["entities"][0]["key_probability"]


def test_resolutions_come_back_as_resolutions():
    result = coref.Resolution.from_json(line("person:Ada Quill") | {"clusters": []})
    first, second = coref.link([result, result])
    assert first.entities[0].key == second.entities[0].key is not None
    assert result.entities[0].key is None
    assert json.loads(first.to_json())["entities"][0]["key"] == first.entities[0].key


@pytest.mark.parametrize(
    "results, cause",
    [
        ([line("place:Hull"), {"text": "Hull"}], "result 2: .* --to jsonl --add-entities"),
        ([{"text": "Hull", "entities": 0}], "should hold objects"),
        ([{"entities": []}], '"text" should be'),
        (["Hull"], "a Resolution or a dict"),
        (line("place:Hull"), "in a list"),
    ],
)
def test_bad_results_are_refused(results, cause):
    with pytest.raises(coref.InputError, match=cause):
        list(coref.link(results))


def test_two_runs_with_a_table_equal_one(table, tmp_path):
    lines = list(documents(600))
    at_once = list(coref.link(lines, table=tmp_path / "once.csv"))
    in_turn = [*coref.link(lines[:17], table=table), *coref.link(lines[17:], table=table)]
    assert in_turn == at_once
    assert table.read_bytes() == (tmp_path / "once.csv").read_bytes()


def test_linking_documents_again_changes_nothing(table):
    lines = [line("person:Ada Quill", "object:a boat"), line("person:Quill|she")] * 2
    first, written = keys(lines, table=table), table.read_bytes()
    assert keys(lines, table=table) == first and table.read_bytes() == written


@pytest.mark.parametrize(
    "name", ["=SUM(A1)", "'=A", "'Tis", " @Home", "-5", "A\r\nB", 'A "B", C; D', LONG]
)
def test_no_cell_runs_and_names_come_back_whole(table, name):
    keys([line(f"place:{name}")], table=table)
    [thing] = read_table(table)
    assert (thing.name, thing.aliases) == (name, (name,))
    if len(name) < 100:
        assert all(inert_cell(cell) == cell for cell in rows(table)[0].values())


def test_a_table_of_version_1_keeps_its_keys(table):
    table.write_text(
        "key;name;type;aliases;documents;mentions;pronoun;contexts;sources;version\n"
        'Q42;Ada Quill;person;"[""Ada Quill""]";2;5;she;boxing gloves / barley;d01;1\n'
    )
    assert keys([line("person:Ada Quill|Quill")], table=table) == ["Q42"]
    [row] = rows(table)
    assert list(row.values())[3:6] == ['["Ada Quill", "Quill"]', "3", "7"]


def test_comparisons_and_aliases_are_bounded(monkeypatch):
    calls, evidence = [], index.evidence
    monkeypatch.setattr(index, "evidence", lambda *pair: calls.append(1) or evidence(*pair))
    known = index.Index()
    for number in range(200):
        name = f"Quill {number}"
        entity = coref.Entity(name, "place", (name,), ((0, 1),))
        known.link("", name, [entity])
    assert len(known.things) == 200 and len(calls) <= 200 * (index.EARLIEST + index.LATEST)
    for thing in known.things[1:]:
        known.join(0, thing)
    assert len(known.things[0].aliases) == things.MOST_ALIASES
    assert len(known.things[0].contexts) <= things.MOST_CONTEXTS


def test_the_command_writes_keys_and_a_table_without_torch(source, table):
    program = (
        "import sys; from coref.cli.main import main; main(); assert 'torch' not in sys.modules"
    )
    command = [sys.executable, "-c", program, "link", "-", "--table", str(table)]
    output = subprocess.check_output(command, input=source.read_bytes())
    found = [e["key"] for one in output.splitlines() for e in json.loads(one)["entities"]]
    assert [row["key"] for row in rows(table)] == [found[0], found[1], found[3]]
    ada = ["Ada Quill", "person", '["Ada Quill", "Quill"]', "2", "3", "she"]
    assert list(rows(table)[0].values())[1:7] == ada


@pytest.mark.parametrize(
    "bad, cause", [('{"text": "Hull"}', "--to jsonl --add-entities"), ("{", "invalid JSON")]
)
def test_a_bad_line_is_named_and_nothing_is_overwritten(source, table, capsys, bad, cause):
    output = source.with_name("linked.jsonl")
    command = ["link", str(source), "-o", str(output), "--table", str(table)]
    assert main(command) == 0
    source.write_text(f"{source.read_text()}{json.dumps(line('place:York'))}\n{bad}\n")
    before = {path: path.read_bytes() for path in source.parent.iterdir()}
    assert main(command) == 2
    error = capsys.readouterr().err
    assert f"{source}:4: " in error and cause in error
    assert {path: path.read_bytes() for path in source.parent.iterdir()} == before


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda text: "name,price\nboat,3\n", "is not a table that coref link wrote"),
        (lambda text: text.replace(",1\n", ",2\n"), ":2: has format version 2"),
        (lambda text: text.replace("version", "version,notes"), '"notes" would be lost'),
        (lambda text: text + text.splitlines()[1], ":5: the key"),
        (lambda text: text.replace(",place,", ",town,"), ":4: the type"),
        (lambda text: text.replace("[]", "boat"), ":3: aliases should be"),
        (lambda text: text[:-25], ":4: version should be"),
    ],
)
def test_a_bad_table_is_refused_and_kept(source, table, capsys, change, cause):
    command = ["link", str(source), "--table", str(table)]
    assert main(command) == 0
    table.write_text(damaged := change(table.read_text()))
    assert main(command) == 2
    assert cause in capsys.readouterr().err and table.read_text() == damaged


@pytest.mark.parametrize(
    "options", ["-o results.jsonl", "--table results.jsonl", "-o a --table ./a", "--table -"]
)
def test_files_may_not_clash(source, options, monkeypatch):
    monkeypatch.chdir(source.parent)
    before = source.read_bytes()
    assert main(["link", source.name, *options.split()]) == 2
    assert source.read_bytes() == before and list(source.parent.iterdir()) == [source]


def test_a_table_that_another_run_wrote_meanwhile_is_kept(table):
    slow = coref.link([line("place:Hull")], table=table)
    next(slow)
    keys([line("place:York")], table=table)
    with pytest.raises(coref.InputError, match="changed during this run"):
        next(slow)
    assert [row["name"] for row in rows(table)] == ["York"]


@pytest.mark.parametrize(
    ("entity", "recurs"),
    [
        ("time:Friday", True),
        ("time:May", True),
        ("time:Easter 1916", False),
        ("person:Prime Minister", True),
        ("person:Mr. President", True),
        ("person:President Ada Quill", False),
    ],
)
def test_a_weekday_a_month_or_a_title_is_one_thing_only_within_one_story(entity, recurs):
    first, same_story, other = keys([line(entity, about=a) for a in (BOXING, BOXING, FARMING)])
    assert first == same_story and (first != other) == recurs
