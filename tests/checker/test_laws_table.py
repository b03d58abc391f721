"""What the checker trusts about laws and quadrature, against SciPy and mpmath."""

import mpmath
import numpy as np
import pytest
from flint import arb
from scipy import stats

from boundkit import prove
from boundkit.checker.algebra.functions import substitute
from boundkit.checker.algebra.operators import bind
from boundkit.checker.algebra.terms import ONE, variable
from boundkit.checker.analysis.enclosures import value
from boundkit.checker.laws import FAMILIES, VARIANTS, conditions, entry, unfolded
from boundkit.checker.problem import pose
from boundkit.checker.rules.means import combined
from boundkit.errors import InputError
from boundkit.precision import workprec
from boundkit.symbolic.parser import parse_statement
from tests.checker.notation import T

SHAPES = {
    **{"t": (4.5,), "gamma": (2.5,), "beta": (1.5, 2.25), "binom": (15, 0.25), "poisson": (2.5,)},
    **{"geom": (0.75,), "randint": (-2, 17), "chi2": (3,), "chi": (3,), "pareto": (2.5,)},
    **{"weibull_min": (1.5,), "lognorm": (0.5,), "bernoulli": (0.25,)},
}
OWN = {"rademacher": ([-1, 1], [0.5, 0.5]), "atom": ([0], [1])}


def scipy_law(name, *placement):
    if name in OWN:
        return stats.rv_discrete(values=OWN[name])(*placement)
    return getattr(stats, name)(*SHAPES.get(name, ()), *placement)


def base(name):
    return bind(f"E[{name}]", "x", ONE, *(T(str(x)) for x in SHAPES.get(name, ())))


def ball(text, *where):
    with workprec(128):
        return value(pose(parse_statement(f"{text} > 0", where)).facts[-1].sides[0], {})


@pytest.mark.parametrize("name", VARIANTS)
def test_a_law_has_the_probabilities_of_scipy(name):
    is_discrete = FAMILIES[VARIANTS[name].family].op == "sum"
    placement = (0.5,) if is_discrete else (0.5, 1.5)
    text = ", ".join(map(str, (*SHAPES.get(name, ()), *placement)))
    reference, law = scipy_law(name, *placement), f"X ~ {name}({text})"
    for x in (0.5, 1.5, 2.75):
        expected = {"<=": reference.cdf(x), "<": reference.cdf(x - 0.01 * is_discrete)}
        for relation, p in expected.items():
            claim = f"{p - 1e-6:.9f} < P[X {relation} {x}] < {p + 1e-6:.9f}"
            if is_discrete or relation == "<":
                assert prove(claim, [law]).status == "proved"


@pytest.mark.parametrize("name", [name for name in VARIANTS if name not in OWN])
def test_a_law_has_the_parameters_of_scipy(name):
    assert (
        VARIANTS[name].shapes.split()
        == (getattr(stats, name).shapes or "").replace(",", "").split()
    )


@pytest.mark.parametrize("name", FAMILIES)
def test_a_density_and_its_support_are_those_of_scipy(name):
    reference, whole = scipy_law(name), unfolded(base(name))
    ends = [x if isinstance(x, float) else float(value(x, {})) for x in whole.ends]
    assert ends == list(reference.support())
    for x in (1, 2, 7) if whole.op == "sum" else (-0.75, 0.25, 0.5, 3):
        if ends[0] <= x <= ends[1]:
            expected = reference.pmf(x) if whole.op == "sum" else reference.pdf(x)
            assert float(value(whole.body, {whole.bound: arb(x)})) == pytest.approx(expected)


@pytest.mark.parametrize("name", [name for name, law in FAMILIES.items() if law.transform])
@pytest.mark.parametrize(("k", "t"), [(0, "1/4"), (0, "-1/2"), (2, "0"), (3, "1/4")])
def test_a_transform_is_the_mean_of_its_kernel(name, k, t):
    law, reference = base(name), scipy_law(name)
    kernel, mean = combined(law, ((ONE, k, T(t)),))
    f = np.vectorize(lambda x: float(value(kernel, {law.bound: arb(float(x))})))
    low, high = np.clip(reference.support(), -150, 150)
    if FAMILIES[name].op == "sum":
        expected = sum(f(x) * reference.pmf(x) for x in range(int(low), int(high) + 1))
    else:
        cuts = np.unique(np.clip([low, -20, -5, 0, 5, 20, high], low, high))
        expected = mpmath.fp.quad(lambda x: float(f(x) * reference.pdf(x)), list(cuts))
    assert value(entry(law, FAMILIES[name].room, t=T(t)), {}) > 0
    assert float(value(mean, {})) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("name", "t"), [("laplace", "-1"), ("logistic", "1"), ("gamma", "1"), ("geom", "log(4)")]
)
def test_a_transform_ends_where_the_mean_diverges(name, t):
    assert value(entry(base(name), FAMILIES[name].room, t=T(t)), {}).contains(0)


@pytest.mark.parametrize("name", [name for name in SHAPES if name != "randint"])
def test_shapes_that_scipy_refuses_leave_the_claim_undefined(name):
    for place in range(len(SHAPES[name])):
        for x in (-1, 0, 1.5):
            shapes = [x if k == place else old for k, old in enumerate(SHAPES[name])]
            decision = prove("P[X < 1] >= 0", [f"X ~ {name}({', '.join(map(str, shapes))})"])
            assert decision.undefined == np.isnan(getattr(stats, name).support(*shapes)[0])


def test_a_range_of_integers_must_be_whole_and_have_a_point():
    for ends in ("0, 0", "0.5, 3", "0, 2.5"):
        assert prove("E[X] >= 0", [f"X ~ randint({ends})"]).undefined
    assert all(value(c.term, {}) >= 0 for c in conditions(base("randint")))


def test_a_shape_is_not_taken_for_the_variable_of_the_mean():
    inner = bind("E[gamma]", "x", variable("x") * 0 + 1, variable("@0"))
    assert inner.bound == "@0"
    assert substitute(unfolded(inner), {"@0": ONE}) is T("integral(exp(-x), x, 0, inf)")


@pytest.mark.parametrize(
    ("law", "cause"),
    [
        ("normal(0, 1)", "no law 'normal'"),
        ("mix(0.5*norm(), 0.5*atom(1))", "weighted sum"),
        ("gamma()", "gamma takes a, loc, scale"),
        ("norm(0, 1, 2)", "too many"),
        ("poisson(1, scale=2)", "poisson takes mu, loc"),
        ("norm(0, loc=1)", "multiple values"),
        ("norm(scale=1, 0)", "comes before"),
        ("norm(scale=1, scale=2)", "repeated"),
    ],
)
def test_a_law_that_cannot_be_read_is_refused(law, cause):
    with pytest.raises(InputError, match=cause):
        prove("E[X] >= 0", [f"X ~ {law}"])


@pytest.mark.parametrize("law", ["norm", "stats.norm()", "scipy.stats.norm(scale=1, loc=0)"])
def test_a_law_has_the_spellings_of_the_notation_of_laws(law):
    assert prove("E[X^2] == 1", [f"X ~ {law}"]).status == "proved"


@pytest.mark.parametrize("definition", ["f(s) == E[X]", "f(X) == E[X]"])
def test_an_argument_that_belongs_to_a_law_is_refused(definition):
    with pytest.raises(InputError, match="belongs to a law"):
        prove("f(1) >= 0", [definition, "X ~ norm(s)"])


@pytest.mark.parametrize(
    ("body", "ends", "expected"),
    [
        ("exp(-x^2/2)", "-inf, inf", mpmath.sqrt(2 * mpmath.pi)),
        ("exp(-x)", "inf, 0", -1),
        ("exp(x)", "-inf, 1", mpmath.e),
        ("x^(-7/10)*(1 - x)^(pi - 3)", "0, 1", mpmath.beta(0.3, mpmath.pi - 2)),
        ("sqrt(log(1/x))", "0, 1", mpmath.gamma(1.5)),
        ("log(x)^2/x^2", "1, inf", 2),
        ("exp(-log(x)^2)", "0, inf", mpmath.sqrt(mpmath.pi) * mpmath.exp(0.25)),
        ("sin(x)/x", "0, 1", mpmath.si(1)),
        ("(1 - cos(x))/x^2", "1, 0", 1 - mpmath.cos(1) - mpmath.si(1)),
        ("erfc(x)", "0, inf", 1 / mpmath.sqrt(mpmath.pi)),
        ("min(1, 3*exp(-x))", "0, inf", 1 + mpmath.log(3)),
        ("sign(x - 1/3)*exp(-x)", "0, inf", 2 * mpmath.exp(-1 / 3) - 1),
        ("x^x", "0, 1", mpmath.nsum(lambda n: -((-n) ** -n), [1, mpmath.inf])),
        ("cos(x)/(1 + x^2)^4", "0, inf", 37 * mpmath.pi / (96 * mpmath.e)),
    ],
)
def test_the_ball_of_an_integral_is_narrow_and_holds_its_value(body, ends, expected):
    found = ball(f"integral({body}, x, {ends})")
    assert found.rad() < 1e-6
    assert found.overlaps(arb(float(expected), 1e-14))


@pytest.mark.parametrize(
    "text", ["1/x, x, 1, inf", "1/x, x, -1, 2", "sqrt(x), x, -1, 1", "sin(x)/x, x, 1, inf"]
)
def test_an_integral_that_is_not_defined_has_no_ball(text):
    assert not ball(f"integral({text})").is_finite()
