import errno
import gzip
import json
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from coref.batch import journal
from coref.cli.main import main
from tests.batch.processes import has_output, running, wait_until

pytestmark = pytest.mark.usefixtures("loaded_once")


@pytest.fixture
def few(corpus, unbroken, tmp_path, small_batches):
    """Twelve records in batches of two, and their output."""
    path = tmp_path / "few.jsonl"
    path.write_bytes(b"".join(corpus.read_bytes().splitlines(keepends=True)[:12]))
    return path, b"".join(unbroken.splitlines(keepends=True)[:12])


def break_line(path, index):
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join([*lines[:index], '{"text": 7}\n', *lines[index + 1 :]]))


def test_one_line_a_document_in_order_with_the_users_keys(unbroken):
    records = [json.loads(line) for line in unbroken.splitlines()]
    assert [(r["id"], r["source"]) for r in records] == [(n, f"s{n}") for n in range(400)]
    assert records[1]["clusters"] == [[[0, 4], [10, 13], [21, 23]]]
    assert records[1]["names"] == ["Otto"]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_process_resumes_to_the_unbroken_output(
    stop, corpus, resolve, unbroken, tmp_path
):
    out = tmp_path / "out.jsonl"
    arguments = resolve(corpus, "-o", out, "--resume")
    with running("coref", *arguments, stderr=subprocess.PIPE) as process:
        wait_until(has_output(tmp_path / "out.jsonl.partial"), process)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)
    assert not out.exists()
    assert main(arguments) == 0
    assert out.read_bytes() == unbroken


def test_work_cut_at_any_byte_resumes(few, resolve, tmp_path):
    (source, wanted), out, chance = few, tmp_path / "out.jsonl", random.Random(0)
    partial, log = journal.side_files(out)
    assert main(resolve(source, "-o", out, "--resume")) == 0
    entries = log.read_bytes()
    for _ in range(15):
        out.unlink()
        partial.write_bytes(wanted[: chance.randrange(len(wanted))])
        log.write_bytes(entries[: chance.randrange(len(entries))])
        assert main(resolve(source, "-o", out, "--resume")) == 0
        assert out.read_bytes() == wanted


def test_a_bad_record_stops_the_run_and_keeps_what_was_done(few, resolve, tmp_path, capsys):
    (source, wanted), out = few, tmp_path / "out.jsonl"
    good = source.read_bytes()
    break_line(source, 7)
    out.write_text("earlier results")
    assert main(resolve(source, "-o", out)) == 2
    assert "few.jsonl:8: " in capsys.readouterr().err
    assert out.read_text() == "earlier results"
    source.write_bytes(good)
    assert main(resolve(source, "-o", out, "--resume")) == 0
    assert "resolved 5 documents" in capsys.readouterr().err
    assert out.read_bytes() == wanted


def test_a_skipped_record_keeps_its_place(few, resolve, capsys):
    break_line(few[0], 7)
    assert main(resolve(few[0], "--on-error", "skip")) == 0
    out, err = capsys.readouterr()
    records = [json.loads(line) for line in out.splitlines()]
    assert [record.get("id") for record in records] == [*range(7), None, *range(8, 12)]
    assert records[7]["line"] == 8 and "skipped 1 bad record" in err


def test_changed_input_or_another_model_is_noticed(few, resolve, tiny_model, tmp_path, capsys):
    source, arguments = few[0], resolve(few[0], "-o", tmp_path / "out.jsonl", "--resume")
    break_line(source, 7)
    assert main(arguments) == 2
    other = shutil.copytree(tiny_model, tmp_path / "other")
    settings = other / "settings.json"
    settings.write_text(settings.read_text().replace('"window_words": 600', '"window_words": 9'))
    assert main([*arguments, "--model", str(other)]) == 2
    assert "made with another model" in capsys.readouterr().err
    source.write_text(source.read_text().replace("Otto", "Ivan"))
    assert main(arguments) == 2
    assert "the input has changed" in capsys.readouterr().err


def test_a_full_disk_ends_cleanly_and_resumes(few, resolve, tmp_path, capsys, monkeypatch):
    (source, wanted), out = few, tmp_path / "out.jsonl"
    writes, append = iter(range(100)), journal._append

    def filling(file, data):
        if next(writes) == 5:
            file.write(data[:20])
            raise OSError(errno.ENOSPC, "No space left on device", file.name)
        append(file, data)

    monkeypatch.setattr(journal, "_append", filling)
    assert main(resolve(source, "-o", out)) == 1
    assert "No space left on device" in capsys.readouterr().err
    assert main(resolve(source, "-o", out, "--resume")) == 0
    assert out.read_bytes() == wanted


def test_a_closed_pipe_ends_quietly(corpus, resolve):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with running("coref", *resolve(corpus), **pipes) as process:
        assert json.loads(process.stdout.readline())["id"] == 0
        process.stdout.close()
        said = [line for line in process.stderr if b"so far" not in line]  # on a slow machine
        assert (said, process.wait()) == ([], 1)


def test_folders_and_gzip(few, resolve, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.jsonl.gz").write_bytes(gzip.compress(few[0].read_bytes()))
    (folder / "b.txt").write_text("Rain fell.")
    out = tmp_path / "out.jsonl.gz"
    assert main(resolve(folder, "-o", out)) == 0
    *lines, last = gzip.decompress(out.read_bytes()).splitlines(keepends=True)
    assert b"".join(lines) == few[1] and Path(json.loads(last)["id"]).name == "b.txt"


def test_output_never_overwrites_input(few, resolve, tmp_path):
    source, before = few[0], few[0].read_bytes()
    (link := tmp_path / "link").symlink_to(source)
    for given, out in ((source, source), (source, link), (tmp_path, tmp_path / "out.jsonl")):
        assert main(resolve(given, "-o", out)) == 2
    assert source.read_bytes() == before


@pytest.mark.parametrize(
    "to", ["listing", "jsonl", "jsonlines", "conll", "conllu", "csv", "resolved", "html"]
)
@pytest.mark.parametrize("text", ["", "\n\n", "Thanks"])
def test_every_format_takes_text_without_clusters(to, text, tiny_model, capsys):
    assert main(["resolve", "--text", text, "--to", to, "--model", str(tiny_model)]) == 0
    assert text.strip() in capsys.readouterr().out


def test_other_languages_warn(tiny_model, capsys):
    text = "Le chat est dans la maison et il ne veut pas sortir avec elle."
    assert main(["resolve", "--text", text, "--model", str(tiny_model)]) == 0
    assert "does not look like English" in capsys.readouterr().err


def test_resolving_an_output_again_renews_its_resolved_text(resolve, tmp_path):
    source, first, second = (tmp_path / name for name in ("in.txt", "a.jsonl", "b.jsonl"))
    source.write_text("Otto sold his piano. He never missed the noise.")
    assert main(resolve(source, "-o", first, "--add-resolved", "--min-probability", 0)) == 0
    assert main(resolve(first, "-o", second, "--min-probability", 1)) == 0
    assert json.loads(first.read_text())["edits"]
    assert json.loads(second.read_text())["resolved"] == source.read_text()


def test_a_skipped_records_line_is_named_as_such(resolve, tmp_path, capsys):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text('{"text": "Rain fell."}\n{"text": 7}\n')
    assert main(resolve(source, "-o", out, "--on-error", "skip")) == 0
    assert main(resolve(out)) == 2
    assert "out.jsonl:2: stands for a record that --on-error skip" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("coref.resolver.Resolver.device", "cuda:1", "on cpu, and these in {} on cuda,"),
        ("coref.resolver.Resolver.precision", "float16", "{} on cpu, and these in float16 on"),
        ("coref.batch.journal.__version__", "99", "whose results may differ from 99's"),
    ],
)
def test_resuming_in_other_arithmetic_warns(
    name, value, cause, few, resolve, resolver, tmp_path, capsys, monkeypatch
):
    arguments, good = resolve(few[0], "-o", tmp_path / "out", "--resume"), few[0].read_bytes()
    for bad in (3, 7):
        break_line(few[0], bad)
        assert main(arguments) == 2
        few[0].write_bytes(good)
    assert "warning" not in capsys.readouterr().err
    cause = cause.format(resolver.precision)
    monkeypatch.setattr(name, value)
    assert main(arguments) == 0
    assert capsys.readouterr().err.count(cause) == 1


def test_a_second_run_into_one_file_is_refused(few, resolve, tmp_path, capsys):
    out = tmp_path / "out.jsonl"
    with journal._locked(journal.side_files(out)[1]):
        assert main(resolve(few[0], "-o", out)) == 2
    assert "another run is writing" in capsys.readouterr().err
    assert main(resolve(few[0], "-o", out)) == 0


def test_text_meets_the_limit_on_a_document(tiny_model, capsys):
    arguments = ["resolve", "--model", str(tiny_model), "--text", "Rain fell."]
    assert main([*arguments, "--max-document-size", "10"]) == 0
    assert main([*arguments, "--max-document-size", "9"]) == 2
    assert "--text: a document is over the limit of 9" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="it refuses such names")
def test_a_files_name_never_drives_the_terminal(few, resolve, tmp_path, capsys, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    source, out = few[0].rename(tmp_path / "in\x1b[2J"), tmp_path / "out\x1b[2J"
    break_line(source, 7)
    assert main(resolve(source, "-o", out)) == 2
    monkeypatch.setattr(journal.JournalledFile, "finish", interrupted)
    assert main(resolve(source, "-o", out, "--on-error", "skip")) == 130
    with pytest.raises(SystemExit):
        main([*resolve(source), str(source)])
    err = capsys.readouterr().err
    assert "\x1b" not in err
    assert all(f"{name}\\x1b[2J" in err for name in ("in", "out")) and "partial keeps" in err


def test_progress_is_the_share_of_bytes_answered(
    resolve, tmp_path, capsys, monkeypatch, small_batches
):
    for name, size in zip("abcd", (10, 15, 50, 25), strict=True):
        (tmp_path / name).write_text("Rain fell.".ljust(size))
    monkeypatch.setattr("coref.batch.progress.LOG_SECONDS", 0)
    assert main(resolve(tmp_path)) == 0
    assert [line.split()[-1] for line in capsys.readouterr().err.splitlines()[:2]] == [
        "25%",
        "100%",
    ]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(resolve(tmp_path)) == 0
    assert " 25%|" in capsys.readouterr().err


def test_an_upgraded_bundled_model_finishes_the_run(
    few, resolve, tiny_model, tmp_path, capsys, monkeypatch
):
    for name, window in (("one", 600), ("two", 9)):
        settings = shutil.copytree(tiny_model, tmp_path / "bundled" / name) / "settings.json"
        settings.write_text(settings.read_text().replace('words": 600', f'words": {window}'))
    monkeypatch.setattr("coref.settings.locating.BUNDLED", tmp_path / "bundled")
    out, good = tmp_path / "out", few[0].read_bytes()
    arguments = resolve(few[0], "-o", out, "--resume", "--model")
    break_line(few[0], 7)
    assert main([*arguments, "two"]) == 2
    few[0].write_bytes(good)
    settings.write_text(settings.read_text().replace('words": 9', 'words": 99'))
    for other in (["one"], [str(settings.parent)], ["two", "--parser", "other"]):
        assert main([*arguments, *other]) == 2
        assert "made with another model" in capsys.readouterr().err
    assert main([*arguments, "two"]) == 0
    assert "an earlier release of this model" in capsys.readouterr().err
    assert out.read_bytes() == few[1]


@pytest.mark.parametrize(
    ("model", "parser", "digest"),  # as 0.1.0 wrote them
    [
        (None, None, "2c4f3308d211e79760a0258b5de3d0dcff46b1499213a38f2c64564f2561dd6d"),
        ("bert-large", None, "2cc8eef7ebe6f9cafe47a6548575ed02a7f33a8f40b83c950a5f26bea6bd911a"),
        ("fast", None, "2d77151e3db4a5776271dd44427d99a8cb20ac90cccfba3b3a77c6cb8b2d356d"),
        ("fast", "en_other", "da78a20ac1d99e7a65302895e35d7d9dcc607d6e10fd6f96f70ec1522dc279b9"),
    ],
)
def test_a_run_of_the_first_releases_bundled_models_resumes(
    model, parser, digest, tmp_path, capsys
):
    source, out = tmp_path / "in.jsonl", tmp_path / "out"
    source.write_text('{"text": "Rain fell."}\n')
    arguments = ["resolve", str(source), "--to", "jsonl", "-o", str(out), "--resume"]
    arguments += ["--model", model] * bool(model) + ["--parser", parser] * bool(parser)
    assert main(arguments) == 0
    log = journal.side_files(out)[1]
    header, entry = log.read_text().splitlines()
    run = json.loads(header)["run"] | {"model": digest}
    log.write_text(f"{json.dumps({'format_version': 1, 'run': run})}\n{entry}\n")
    assert main([*arguments, "--model", "accurate" if model else "fast"]) == 2
    assert main(arguments) == 0
    assert "1 done earlier" in capsys.readouterr().err
