import numpy as np
import pytest

from boundkit import InputError, Product, law
from boundkit.io import read_model

TOML = 'weights = ["1/4", 0.75]\nmeans = [[0, 0], [4, 0]]\ncovariances = [1, [[2, 1], [1, 2]]]\n'
JSON = '{"Weights": [1, 3], "means": [[0, 0], [4, 0]], "covariances": [[1, 1], [[2, 1], [1, 2]]]}'


@pytest.fixture
def read(tmp_path):
    def from_text(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return read_model(str(tmp_path / name))

    return from_text


@pytest.mark.parametrize(
    ("name", "text", "noted"),
    [
        ("m.toml", TOML, False),
        ("M.TOML", "\ufeff# noise\r\n" + TOML.replace("\n", "\r\n"), False),
        ("m.json", JSON, True),
    ],
)
def test_a_mixture_reads_the_same_in_every_form(read, name, text, noted):
    found = read(name, text)
    np.testing.assert_allclose(found.law.mean(), [3, 0])
    np.testing.assert_allclose(found.law.covariance(), [[4.75, 0.75], [0.75, 1.75]])
    assert bool(found.notes) == noted


def test_a_product_lists_its_laws_or_repeats_one(read):
    assert read("p.json", '{"laws": ["t(3)", "expon()"]}').law == Product(["t(3)", "expon()"])
    assert read("p.toml", 'laws = "laplace()"\ndim = 4').law == Product(["laplace()"] * 4)


def test_other_text_is_a_law_on_the_line():
    assert read_model("norm(1, 2.5)").law == law("norm(1, 2.5)")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("m.toml", "", "weights is missing"),
        ("m.toml", "weights = [1", "Unclosed array"),
        ("m.toml", TOML + "covariance = 1", "no key 'covariance'"),
        ("m.toml", TOML + "dim = 3", "dim is 3"),
        ("m.toml", TOML.replace("0.75", "true"), "each entry of weights"),
        ("m.toml", TOML.replace("0.75", '"0,75"'), "each entry of weights"),
        ("m.toml", TOML.replace("0.75", "nan"), "is nan"),
        ("m.toml", TOML.replace("[4, 0]", "[4]"), "rectangular"),
        ("m.toml", 'laws = "norm()"\ndim = 1e9', "limit"),
        ("m.toml", "laws = [1, 2]", "must list texts"),
        ("m.json", '{"laws": ["norm()"], "laws": ["t(3)"]}', "twice"),
        ("m.json", "[1, 2]", "table of keys"),
        pytest.param("m.json", "[" * 10**5, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_name(read, name, text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(name, text)
    assert name in str(refusal.value)
    assert "\n" not in str(refusal.value)
