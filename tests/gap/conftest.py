import pytest

from tests.gap.rows import ROWS, write_rows


@pytest.fixture(scope="session")
def rows_file(tmp_path_factory):
    return write_rows(tmp_path_factory.mktemp("gap") / "rows.tsv", ROWS)
