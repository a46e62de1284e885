import pytest

from coref.io.writing import replacing, write_text


def test_two_writers_with_one_process_id_do_not_share_a_scratch_file(tmp_path):
    path = tmp_path / "cached"
    with replacing(path) as first:
        first.write_text("first")
        write_text(path, "second")
        assert path.read_text() == "second"
    assert path.read_text() == "first"
    assert list(tmp_path.iterdir()) == [path]


def test_a_name_may_be_as_long_as_the_system_allows(tmp_path):
    path = tmp_path / ("n" * 255)
    write_text(path, "text")
    assert path.read_text() == "text"


def test_a_failure_leaves_the_old_content(tmp_path):
    path = tmp_path / "kept"
    write_text(path, "old")
    with pytest.raises(KeyError), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
