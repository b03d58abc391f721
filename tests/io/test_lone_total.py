import pytest

import boundkit as bk


def test_a_total_with_no_other_rows_is_refused_with_its_line(tmp_path):
    (file := tmp_path / "filtered.csv").write_text("item,amount\nTotal,2\n")
    with pytest.raises(bk.InputError, match=r"line 2: .* total .* --rows 2:2 if it is data"):
        bk.io.read_column(file)
    assert bk.io.read_column(file, rows="2:2").values.tolist() == [2]
