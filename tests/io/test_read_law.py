import pytest

import boundkit as bk
from boundkit.io import read_law


def test_a_text_is_a_law_even_with_a_slash_or_a_dot():
    assert read_law("norm(0.5, 1/3)").law == bk.law("norm(0.5, 1/3)")
    assert read_law("scipy.stats.norm").name == "norm()"


def test_a_file_gives_the_law_of_its_exact_decimals(tmp_path):
    path = tmp_path / "loss (1).csv"
    path.write_text("day;loss\n1;0,1\n2;0,2\n3;0,3\n4;0,2\n")
    found = read_law(str(path), column="loss")
    assert found.law == bk.law("mix(0.25*atom(0.1), 0.5*atom(0.2), 0.25*atom(0.3))")
    assert "4 values" in found.name


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(bk.InputError, match=r"absent\.csv"):
        read_law(str(tmp_path / "absent.csv"))
