"""Domains, undefined points, witnesses, SymPy input and the time budget."""

import multiprocessing
import pickle
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction

import pytest
import sympy
from flint import ctx

from boundkit import InputError, prove

# Too tangled to be decided in a fraction of a second.
STUBBORN = "abs(exp(x*y) + z*sin(x + y)) + cos(x*y*z)^2 + abs(sin(x*z) - y) >= sin(x^2*z - y)^9/1e9"


@pytest.mark.parametrize(
    ("claim", "where", "witness", "culprit"),
    [
        ("x/x >= 1", "-1 <= x <= 1", {"x": 0}, "x/x"),
        ("sqrt(x)^2 >= x", None, {"x": -1}, "sqrt(x)"),
        ("exp(log(x)) >= x", "x >= 0", {"x": 0}, "log(x)"),
        ("0*log(x - 1/3) >= 0", "x >= 1/3", {"x": Fraction(1, 3)}, "log(x - 1/3)"),
        ("tan(x)^2 >= 0", "0 <= x <= 2", {"x": "pi/2"}, "tan(x)"),
        ("1/(x^2 - 2)^2 > 0", "x > 0", {"x": "sqrt(2)"}, "1/(x^2 - 2)^2"),
        ("(x^(1/3))^2 >= 0", None, {"x": -1}, "x^(1/3)"),
        ("x^y >= 0", "x >= 0, y >= -1", {"x": 0, "y": -1}, "x^y"),
        ("gamma(x)^2 >= 0", "x > -1/2", {"x": 0}, "gamma(x)"),
        ("1/(log(4) - 2*log(2)) != 7", None, {}, "1/(log(4) - 2*log(2))"),
        ("max(1, 1/0) >= 1", None, {}, "1/0"),
    ],
)
def test_an_undefined_point_is_named(claim, where, witness, culprit):
    decision = prove(claim, where)
    assert (decision.status, decision.undefined, decision.witness) == ("refuted", True, witness)
    assert f"{culprit} is undefined" in decision.reason


def test_a_pole_with_no_closed_form_is_not_proved():
    decision = prove("(1/(exp(x) + x))^2 >= 0", timeout=2)
    assert decision.status == "undecided"
    assert "is defined" in decision.reason


@pytest.mark.parametrize(
    ("claim", "where", "integer", "status"),
    [
        ("x > 0", "0 < x <= 1", (), "proved"),
        ("x > 0", "0 <= x <= 1", (), "refuted"),
        ("cos(x) > 0", "abs(x) < pi/2", (), "proved"),
        ("cos(x) > 0", "abs(x) <= pi/2", (), "refuted"),
        ("x^2 >= 2", "x == sqrt(2)", (), "proved"),
        ("x >= e", "log(x) >= 1", (), "proved"),
        ("x > 0.56", "x*exp(x) >= 1", (), "proved"),
        ("x > 0.57", "x*exp(x) >= 1", (), "refuted"),
        ("x*y <= 1/4", "x + y == 1", (), "proved"),
        ("x*y < 1/4", "x + y == 1", (), "refuted"),
        ("x/x >= 1", "x != 0", (), "proved"),
        ("k^2 >= k", (), "k", "proved"),
        ("k^2 >= k", (), (), "refuted"),
        ("k + 1 <= n", "k < n", "k, n", "proved"),
        ("k >= 4", "k > pi", "k", "proved"),
        ("k >= 5", "k > pi", "k", "refuted"),
        ("1/(2*k - 1) <= 1", (), "k", "proved"),
        ("(-1)^k <= 1", (), "k", "proved"),
        ("(-1)^k >= 0", (), "k", "refuted"),
        ("0.1 + 0.2 <= 0.3", (), (), "proved"),
        ("ceil(0.07*100) == 7", (), (), "proved"),
        ("log(1 + 10^-10) > 0", (), (), "proved"),
        ("0^0 == 1", (), (), "proved"),
        ("cosh(x)^2 - sinh(x)^2 == 1", (), (), "proved"),
        ("exp(x) >= 1 + x - 1e-30", (), (), "proved"),
        ("exp(x) > 1 + x", "x != 0", (), "proved"),
        ("|p-q| <= sqrt((p*log(p/q) + (1-p)*log((1-p)/(1-q)))/2)", "0<p<1, 0<q<1", (), "proved"),
        ("E*I*N*lambda*gamma >= 0", "E > 0, I > 0, N > 0, lambda > 0, gamma > 0", (), "proved"),
        ("log(log(log(x))) <= 3", "x > 16", (), "refuted"),
        ("log(1+x) <= x", "1e-1000 <= x <= 2e-1000", (), "proved"),
        ("x < 1", "0 < x < exp(-1e20)", (), "proved"),
    ],
)
def test_domains(claim, where, integer, status):
    assert prove(claim, where, integer=integer, timeout=60).status == status


def test_the_claim_that_mpmath_intervals_prove_wrongly_is_refuted():
    x = Fraction(3.4585)
    assert prove(f"exp({x}) <= 8942259269491753/2^48").status == "refuted"


@pytest.mark.parametrize(
    ("where", "integer"),
    [
        ("1 < x < 1", ()),
        ("pi < x <= 3", ()),
        ("0 < x < 1", "x"),
        ("x^2 < 0", ()),
        ("x < y, y < x", ()),
        ("log(-x) > 0, x > 0", ()),
        ("1 > 2", ()),
    ],
)
def test_an_empty_domain_is_reported(where, integer):
    with pytest.raises(InputError, match="domain is empty"):
        prove("x^2 >= 0", where, integer=integer)


def test_sympy_symbols_bring_their_assumptions():
    x, k = sympy.Symbol("x", positive=True), sympy.Symbol("k", integer=True)
    assert prove(sympy.log(x) <= x - 1).status == "proved"
    assert prove(2**k >= k**2, [k >= 1]).witness == {"k": 3}
    assert prove(0.1 * x >= x**2 / 20, [x > 0, sympy.And(x < 2, x > 1)]).status == "proved"


def test_a_relation_that_sympy_has_evaluated_is_no_proof():
    with pytest.raises(InputError, match="evaluated to"):
        prove(sympy.log(1 + sympy.S(10) ** -10) > 0)


def test_a_root_that_is_not_real_is_no_witness():
    with pytest.raises(InputError, match="domain is empty"):
        prove("x*y > 5", ["y^2 + pi <= 1", "x >= 0"])
    claim = "(sin(x) + sin(sqrt(2)*x) + 2)/(y^2 + log(2)) > 0"
    assert prove(claim, "x >= 2", timeout=0.5).status == "undecided"


def test_a_decision_is_data():
    decision = prove("x < 1", "x <= 1")
    assert pickle.loads(pickle.dumps(decision)) == decision
    assert "&lt;" in decision._repr_html_()
    with pytest.raises(TypeError):
        bool(decision)


def spent(timeout):
    start = time.thread_time()
    return prove(STUBBORN, timeout=timeout).status, time.thread_time() - start


def test_the_budget_holds_in_threads_and_leaves_arb_as_it_was():
    before = ctx.prec, ctx.cap
    with ThreadPoolExecutor(3) as pool:
        slow = [pool.submit(spent, 0.5) for _ in range(2)]
        assert pool.submit(prove, "exp(x) >= 1 + x", timeout=60).result().status == "proved"
    for status, seconds in (future.result() for future in slow):
        assert status != "proved"
        assert seconds < 1
    assert (ctx.prec, ctx.cap) == before


def test_the_budget_holds_in_a_worker_process():
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        status, seconds = pool.submit(spent, 0.2).result()
    assert status == "undecided"
    assert seconds < 1


@pytest.mark.parametrize(
    "claim",
    [
        "9^9^9 > 1",
        "9^9^9^9^9 > x",
        "(1 + x + y + z)^1000000 >= x^999999",
        "(1e10000*x + 1)^100 >= x",
        "gamma(1e5000*x) > sin(1e9999)",
        "exp(" * 90 + "x" + ")" * 90 + " > x",
    ],
    ids=range(6),
)
def test_monstrous_claims_keep_to_the_budget(claim):
    start = time.thread_time()
    try:
        prove(claim, timeout=0.2)
    except InputError as error:
        assert "limit" in str(error)  # noqa: PT017
    assert time.thread_time() - start < 1.5


@pytest.mark.parametrize("timeout", [0, -1, "soon", float("nan"), 1e30])
def test_a_bad_timeout_is_refused(timeout):
    with pytest.raises(InputError, match="timeout"):
        prove("1 < 2", timeout=timeout)


def test_each_line_of_a_condition_is_a_condition():
    assert prove("x*y >= 0", "x > 0\n-y < 0\n").status == "proved"


@pytest.mark.parametrize(
    ("claim", "where", "status"),
    [
        ("x > 0", "log(x) < inf", "proved"),
        ("x >= 0", "-inf < sqrt(x) < inf", "proved"),
        ("x^2 > 0", "1/x > -inf", "proved"),
        ("x > 1", "log(x) < inf", "refuted"),
        ("x > 0", "x < inf", "refuted"),
    ],
)
def test_a_formula_is_finite_only_where_it_is_defined(claim, where, status):
    assert prove(claim, [where]).status == status


@pytest.mark.parametrize(
    ("claim", "where"),
    [
        ("k^2*x >= k*x for all real x and integer k with x > 0", ()),
        ("k^2*x >= k*x for x > 0,\n    integer k", ()),
        ("k^2*x >= k*x for integer k", "x > 0"),
        ("k^2*x >= k*x", "integer k, x > 0"),
    ],
)
def test_a_statement_may_be_pasted_as_it_is_printed(claim, where):
    expected = "proved: k^2*x >= k*x for all real x and integer k with x > 0"
    assert repr(prove(claim, where)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "j^2 + k^2 >= j + k for all integer j, k",
        "x^2 >= 0 for all real x",
        "E[X^2] == 1 for all X ~ norm(0, 1)",
    ],
)
def test_a_pasted_statement_needs_no_condition(text):
    assert repr(prove(text)) == f"proved: {text}"


@pytest.mark.parametrize(
    "text",
    [
        "x > 0 for all real positive x",
        "x > 0 for all real x, positive",
        "x^2 >= x for all real x at least 1",
        "k^2 + x^2 >= k for all real x and integers k",
        "k^2 >= k for all real k with integer k",
    ],
)
def test_no_word_of_a_pasted_domain_is_dropped(text):
    with pytest.raises(InputError, match="not a real variable"):
        prove(text)


def test_a_witness_is_easy_to_read():
    assert prove("(2^((m + 1)/2) - 1)/(sqrt(2) - 1) <= 3.4*2^(m/2)", "m >= 0").witness == {"m": 20}
    assert "(about 0.1448)" in prove("r > 1", "r == 1/log(1/d), d == 0.001").reason


def test_a_quadratic_form_in_many_variables_is_proved():
    names = [f"x{i}" for i in range(16)]
    claim = f"({' + '.join(names)})^2 <= 16*({' + '.join(f'{x}^2' for x in names)})"
    assert prove(claim, work=2).status == "proved"
