import numpy as np
import pytest

from boundkit import InputError
from boundkit import io as reading
from boundkit.io import opening

MATRIX = [[2.5, -0.5], [-0.5, 1234.5]]
COLUMN = [1.5, -3, 1234.5, 0.25]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "2.5,-0.5\n-0.5,1234.5",
        "\ufeff,a,b\r\na,2.5,-0.5\r\nb,-0.5,1234.5\r\n",
        ",0,1\n0,2.5,-0.5\n1,-0.5,1234.5\n",
        "0,1\n2.5,-0.5\n-0.5,1234.5\n",
        ",2019,2020\n2019,2.5,-0.5\n2020,-0.5,1234.5\n",
        "year,2019,2020\n2019,2.5,-0.5\n2020,-0.5,1234.5\n",
        '"","V1","V2"\n"1",2.5,-0.5\n"2",-0.5,1234.5\n',
        '"V1" "V2"\n"1" 2.5 -0.5\n"2" -0.5 1234.5\n',
        "     [,1]   [,2]\n[1,]  2.5   -0.5\n[2,] -0.5 1234.5\n",
        '"";"a";"b"\n"a";2,5;-0,5\n"b";-0,5;1.234,5\n',
        "a\tb\n2,5\t-0,5\n-0,5\t1\u00a0234,5\n",
        "2,5 -0,5\n-0,5 1234,5\n",
        "# it's \"odd\n2.500e+00 -5.000e-01\n-5.000e-01  1.2345e+03 \n",
        "Covariance, 2024 run\n\na,b\n2.5,-0.5\n\n-0.5,1234.5\n,\n",
        "Covariance\n2.5,-0.5\n-0.5,1234.5\n",
        "Covariance;\n;\n2,5;-0,5\n-0,5;1234,5\n",
        'a,b,\n2.5,−0.5,\n-0.5,"1,234.5",\n',
        ",a,b,remark\n,-,-,\na,2.5,-0.5,fine\nb,-0.5,1234.5,fine\n",
    ],
)
def test_every_way_of_saving_a_matrix_reads_the_same(saved, text):
    table = reading.read_table(saved(text), matrix=True)
    assert table.values.tolist() == MATRIX
    assert list(map(float, table.texts())) == [*MATRIX[0], *MATRIX[1]]


@pytest.mark.parametrize("title", ["", "Sigma\n", "# Sigma\n", "#\n"])
def test_small_whole_numbers_are_neither_decimal_commas_nor_labels(saved, title):
    assert reading.read_table(saved(title + "1,2\n2,5\n")).values.tolist() == [[1, 2], [2, 5]]


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n-3\n1234.5\n0.25\n",
        "passage time\n1.5\n-3\n\n1234.5\n0.25\n",
        "loss\n1,5\n-3\n1234,5\n0,25\n",
        "loss\n1.5\n-3\n1,234.5\n0.25\n",
        "Losses in 2024\n\nloss\n(kr)\n1.5\n-3\n1234.5\n0.25\n",
        ",0\n0,1.5\n1,-3\n2,1234.5\n3,0.25\n",
        'day,loss\n2020-01-01,1.5\n2020-01-02,-3\n"two\nlines",1234.5\n2020-01-04,0.25\n',
        "```\nloss,\n1.5,\n-3,\n1234.5,\n0.25,\n```\n",
    ],
)
def test_every_way_of_saving_a_column_reads_the_same(saved, text):
    assert reading.read_column(saved(text)).values.tolist() == COLUMN


def test_a_column_is_found_by_name_in_any_case_or_by_number(saved):
    path = saved("id,Loss ,gain\n,kr,kr\n7,1.5,NA\n8,-3,2\n")
    for name in ("loss", "2"):
        assert reading.read_column(path, column=name).values.tolist() == [1.5, -3]
    with pytest.raises(InputError, match="--column"):
        reading.read_column(path)
    with pytest.raises(InputError, match="no column 'cost'"):
        reading.read_column(path, column="cost")


@pytest.mark.parametrize(
    "bad", ["NaN", "inf", "n/a", '""', "#DIV/0!", "about 1.5", "(3)", "1e-400"]
)
@pytest.mark.parametrize("line", [2, 4])
def test_a_bad_cell_is_named_and_never_skipped(saved, bad, line):
    rows = ["loss", "1.5", "2.5", "3.5", "4.5"]
    rows[line - 1] = bad
    with pytest.raises(InputError, match=f"line {line}[,:]"):
        reading.read_column(saved("\n".join(rows)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("1,2\n4,5,6\n7,8,9\n", "line 1: 2 cells"),
        ("1.5,2.5,3\n4,5\n7,8,9\n", "line 2: 2 cells"),
        ("NaN,1\n1,2.5\n", "line 1, column 1"),
        (",a,b\na,3,2\nb,2,5\nTotal,5,7\n", "line 4: this row holds the sum"),
        ("a;b\n1,234;5\n7;8\n", "--decimal"),
        ("a;b\n1,5;2.5\n7;8\n", "decimal mark ','"),
        ("0\n1.5\n2.5\n", "line 1: '0' may be a heading"),
        ('a,b\n1,"2\n3,4\n', "not a valid table"),
        ("country,2019\nFR,1.5\nDE,2.5\n", "--rows 2:"),
        ("tag,n\nred,1\n#blue,2\ngreen,3\n", "line 3: '#blue,2' may be a comment"),
        ("x\nbelow limit\n2.5\n3.5\n", "line 2: 'below limit' may be"),
        ("Data\n1,2\n3,4\n5,6\n", "one number or two"),
        ("4\n1,3\n", "one number or two"),
        ("0\n4\n2\n", "--rows 1:"),
        ("0,1\n0.5,1.6\n1.5,2.7\n2.5,3.1\n", "--rows 2:"),
        ("timeout,1.5\n2,2.5\n3,3.5\n", "line 1"),
        ("k,x\n\na,timeout\n\nb,2.5\n\nc,4.5\n", "line 3"),
        ("k,x\na,\nb,2.5\nc,4.5\n", "line 2"),
        ("a,\nb,2.5\nc,4.5\n", "line 1"),
        ("v =\n\n  1.0e+03 *\n\n  4.5\n  2.5\n  1.5\n", "line 3"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "2 names for 4 columns"),
        ("name,amount\nA,1,234\nB,2,345\n", "2 names for 3 columns"),
        ("name;pay\nA;12.500\nB;13.200\n", "--decimal"),
        ("pay\n12.500\n987\n1.234\n", "--decimal"),
        ("k,x\na\nb,2.5\nc,3.5\n", "line 2"),
        ("1.5x\n2.5\n3.5\n", "line 1"),
        ("x\n3\n4\n10²\n", "not a finite number"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        reading.read_table(saved(text))


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("country,2019,2020\nFR,2,1\nDE,5000,1\nIT,7,1\n", "2019"),
        ("id,x\n1,2\n2,5000\n3,7\n", "x"),
        ("id,x,y\n1,2,0,\n2,5000,0,\n3,7,0,\n", "x"),
        ("a\tx\n1,5\t2\n2,5\t5.000\n3,5\t7\n", "x"),
        ('"x","y"\n"a",2,0\n"b",5000,0\n"c",7,0\n', "x"),
        ("| x | y |\n|---|---|\n| 2 | 0 |\n| 5000 | 0 |\n| 7 | 0 |\n", "x"),
        ("x,note\n2,a\n5000,b\n7,c; 4\n", None),
        ("x,rating\n2,average\n5000,poor\n7,average\n", None),
        ("Run,5\nRows,3\nk,x\na,2\nb,5000\nc,7\n", "x"),
        ("x\n2 kg\n5000 kg\n7 kg\n", None),
        ('Report\n""\nx\n２．０\n5000\n7\n', None),
        ("# x\n2\n5000\n7\n", "x"),
        ("2, 5000, 7\n", None),
    ],
)
def test_no_name_or_neighbour_is_taken_for_a_value(saved, text, column):
    assert reading.read_column(saved(text), column=column).values.tolist() == [2, 5000, 7]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("2019\n2\n5000\n7\n", {"rows": "2:"}),
        ("2019\n2\n5000\n7\n", {"column": "2019"}),
        ("Losses\nloss\n2\n5000\n7\n", {"column": "loss"}),
        ("Exported;2024\nRows;3\n\nk;x\na;2\nb;5000\nc;7\n", {"rows": "5:", "column": "x"}),
        ('x\n1\n2\n5000\n7\nSource: "ours\n', {"rows": "3:5", "column": "x"}),
        ("x\n2,0\n5000,0\n7,0\n", {"column": "X"}),
        ("2,0\n5000,0\n7,0\n", {"decimal": ","}),
        ("Title\n2,0\n5000,0\n7,0\n", {"decimal": ".", "column": 1}),
    ],
)
def test_an_option_settles_what_has_two_readings(saved, text, options):
    assert reading.read_column(saved(text), **options).values.tolist() == [2, 5000, 7]


@pytest.mark.parametrize("rows", ["2", "a:b", "9:", "3:2", "-1:4"])
def test_rows_that_hold_no_data_are_refused(saved, rows):
    with pytest.raises(InputError, match="rows"):
        reading.read_column(saved("x\n1\n5\n"), rows=rows)


def test_a_variable_may_be_called_total(saved):
    table = reading.read_table(saved(",a,total\na,2.5,-0.5\ntotal,-0.5,1234.5\n"))
    assert table.values.tolist() == MATRIX


def test_the_decimal_option_settles_an_ambiguous_file(saved):
    path = saved("x\n1,234\n5,678\n9\n")
    assert reading.read_column(path, decimal=",").values.tolist() == [1.234, 5.678, 9]
    assert reading.read_column(path, decimal=".").values.tolist() == [1234, 5678, 9]


@pytest.mark.parametrize("rows", [3, 60_000])
@pytest.mark.parametrize("row", ['"1,2",1.234', "1,2\t1.234", "12.03;1,234"])
def test_a_list_or_a_date_does_not_turn_the_decimals_beside_it_into_thousands(saved, row, rows):
    path = saved(f"tags{row[-6]}score\n" + f"{row}\n" * rows)
    with pytest.raises(InputError, match=r"column score: .* --decimal"):
        reading.read_column(path, column="score")
    assert set(reading.read_column(path, column="score", decimal=row[-4]).values) == {1.234}


def test_a_price_column_is_not_passed_over_for_an_id_column(saved):
    with pytest.raises(InputError, match="several columns"):
        reading.read_column(saved("id,price\n1,$5\n2,$7\n"))
    with pytest.raises(InputError, match="identify the rows"):
        reading.read_column(saved("id,passed\n101,WAHR\n109,FALSCH\n105,WAHR\n"))


def test_numbers_in_different_units_are_refused(saved):
    with pytest.raises(InputError, match="may be units"):
        reading.read_column(saved("loss\n1.2 million\n800 thousand\n"))


@pytest.mark.parametrize("units", [",kg,m", "(text),(kg),[m]"])
def test_units_do_not_replace_the_names(saved, units):
    assert reading.read_table(saved(f"k,a,b\n{units}\nu,1.5,2\nv,3,4\n")).header == ("a", "b")


def test_an_empty_file_leaves_nothing_in_the_log(saved, caplog):
    assert (reading.read_text(saved("")), caplog.text) == ("", "")


def test_binary_files_are_read_and_pickles_are_not(tmp_path):
    path = tmp_path / "x.npy"
    np.save(path, np.array(MATRIX))
    assert reading.read_table(path).values.tolist() == MATRIX
    assert reading.read_column(path, column="2").values.tolist() == [-0.5, 1234.5]
    np.save(path, np.array([{}], dtype=object))
    with pytest.raises(InputError, match=r"not a \.npy file of numbers"):
        reading.read_table(path)


def test_unreadable_and_oversized_files_are_refused(saved, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot read"):
        reading.read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not text"):
        reading.read_table(saved("PK\3\4\x14\0\0\0\n1\n2\n"))
    monkeypatch.setattr(opening, "MAX_MB", 1)
    with pytest.raises(InputError, match="limit"):
        reading.read_table(saved("1\n" * 2**20))


@pytest.mark.parametrize(
    "heading", ["Gewicht, kg", "Gewicht (netto,kg)", "Gewicht,[kg]", "Wiegen 2024\n\nGewicht, kg"]
)
@pytest.mark.parametrize("options", [{"column": 1}, {"column": 2}, {"column": 1, "rows": "5:"}])
def test_a_comma_in_a_heading_does_not_halve_the_numbers(saved, heading, options):
    path = saved(f"{heading}\n" + "28,38\n45,68\n" * 3)
    with pytest.raises(InputError, match="may be one number or two; name the decimal mark"):
        reading.read_column(path, **options)
    assert reading.read_column(path, decimal=",").values.tolist() == [28.38, 45.68] * 3
    assert reading.read_column(path, decimal=".", column=1).values.tolist() == [28, 45] * 3


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Gewicht, kg\n28,38\n45,68\n", "Gewicht"),
        ("Gewicht, kg\n28,38\n45\n27,95\n", "kg"),
        ("Gewicht,kg\n28,38\n45,08\n27,95\n", "Gewicht"),
        ("28,38\n45,08\n27,95\n", 1),
        ("Name,Gewicht, kg\nAnna,28,38\nBo,45,68\n", "Gewicht"),
        ("Name Gewicht, kg\nAnna 28,38\nBo 45,68\n", None),
    ],
)
def test_half_a_number_is_never_read(saved, text, column):
    with pytest.raises(InputError, match="one number or two"):
        reading.read_column(saved(text), column=column)


@pytest.mark.parametrize(
    "text", ["a, b\n28, 38\n45, 68\n", "a, b, c\n28,38,1\n45,68,0\n", "a, b\n28,0.5\n45,1\n"]
)
def test_spaces_in_a_header_alone_do_not_join_columns(saved, text):
    assert reading.read_column(saved(text), column="a").values.tolist() == [28, 45]


def test_a_heading_with_a_comma_may_be_named_in_full(saved):
    column = reading.read_column(saved("Gewicht, kg\n28,38\n45,68\n"), column="Gewicht, kg")
    assert (column.values.tolist(), column.name) == ([28.38, 45.68], "Gewicht, kg")


def test_embeddings_under_a_named_index_have_a_header_and_an_identifier(saved):
    path = saved("example_id,0,1,2\n1081,0.5,0.25,0.0\n7,0.1,0.5,1e-05\n")
    with pytest.raises(InputError, match="--column 2:"):
        reading.read_samples(path)
    assert reading.read_samples(path, columns=["2:"]).header == ("0", "1", "2")


def test_json_is_refused_by_name(saved):
    with pytest.raises(InputError, match="is JSON"):
        reading.read_column(saved('{"id": 1, "x": 0.5, "y": 2}\n'), column="x")
