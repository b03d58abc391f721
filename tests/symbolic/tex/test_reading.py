"""LaTeX is read as its author means it, or refused with the cause."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import boundkit as bk
from boundkit.errors import InputError
from boundkit.symbolic import parse_statement

LINES = Path(__file__).with_name("readings.txt").read_text("utf-8").splitlines()


def rows(sign):
    return [line.split(sign) for line in LINES if sign in line and not line.startswith("#")]


def parsed(latex):
    claim, *where = (f"${part}$" for part in re.split(r"(?<!\\); ", latex))
    return parse_statement(claim, where)


def summary(statement):
    conditions = ", ".join(chain.text() for chain in statement.conditions)
    return " | ".join(
        filter(None, [statement.claim.text(), conditions, ", ".join(statement.integers)])
    )


@pytest.mark.parametrize(("latex", "text"), rows(" => "))
def test_latex_is_read_as_it_is_meant(latex, text):
    assert summary(parsed(latex)) == text


@pytest.mark.parametrize(("latex", "cause"), rows(" !! "))
def test_what_has_two_readings_or_none_is_refused_with_the_cause(latex, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        parsed(latex)


WORDS = sorted({word for line in LINES for word in re.findall(r"\\[a-zA-Z]+|\\?\S", line)})


@settings(max_examples=600)
@given(st.sampled_from(rows(" => ")), st.data())
def test_damaged_latex_is_read_or_refused_in_one_line(row, data):
    words = re.findall(r"\\[a-zA-Z]+|\\?\S", row[0])
    at, cut = data.draw(st.integers(0, len(words))), data.draw(st.integers(0, 2))
    words[at : at + cut] = data.draw(st.lists(st.sampled_from(WORDS), max_size=2))
    try:
        statement = parsed(" ".join(words))
    except InputError as error:
        assert len(str(error).splitlines()) == 1  # noqa: PT017
    else:
        assert "\\" not in statement.text()


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        (r"$n(1-x) \le n$", ["x > 0", "$n > 0$"]),
        ("n*(1 - x) <= n", "$x > 0$, $n > 0$"),
        (r"\(n(1-x) \le n\)", "$x > 0$\n$n > 0$"),
        (r"$$n(1-x) \le n$$ for $x > 0$ and $n > 0$.", ()),
        (r"\[n(1-x) \le n\]", "$x > 0,\n n > 0$"),
    ],
)
def test_latex_and_plain_text_mix(claim, where):
    found = parse_statement(claim, where)
    assert found.claim.text() == "n*(1 - x) <= n"
    assert {chain.text() for chain in found.conditions} == {"x > 0", "n > 0"}


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("$\theta > 0$", "control character"),
        ("$\frac12 > 0$", "control character"),
        ("$2\nu > 0$", "control character"),
        (r"\frac12 > 0", r"between \$ signs"),
        ("$x > 0", "never closed"),
        ("$x < 5% + 1$", "comment"),
        ("$" + "(" * 3000 + "x" + ")" * 3000 + "> 0$", "nested past the limit"),
        ("$" + "{" * 3000 + "x+1" + "}" * 3000 + "> 0$", "nested past the limit"),
        ("$" + "x" * 5000 + "> 0$", "nested past the limit"),
        ("$" + "x+" * 6000 + "x > 0$", "longer than the limit"),
    ],
    ids=range(10),
)
def test_slips_around_the_formula_name_their_cause(claim, cause):
    with pytest.raises(InputError, match=cause):
        parse_statement(claim)


def test_the_verdict_shows_the_reading_and_its_certificate_needs_no_latex():
    decision = bk.prove(r"$(1+x)^2 \ge 1 + nx$", r"$x > 0$, $n \in (0, 2]$")
    assert repr(decision).startswith("proved: (1 + x)^2 >= 1 + n*x for all real x, n")
    script = f"import sys, boundkit; print(boundkit.verify({decision.certificate}), *sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.startswith("proved")
    assert "symbolic.tex" not in printed
    assert "pylatexenc" not in printed
