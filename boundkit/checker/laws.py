"""The table of laws, with SciPy's names and parameters. The checker trusts what it states.

The mean of a function under a `BaseLaw` is an operator, such as "E[gamma]", whose ends are the
shapes. It is defined if they meet their conditions and the mean converges absolutely.
"""

from functools import partial
from typing import NamedTuple

from flint import arb

from .algebra.functions import formula, substitute
from .algebra.operators import OPERATORS, Operator, bind
from .algebra.terms import Term, is_whole, variable
from .analysis.enclosures import ENCLOSERS, ball_sign, value
from .analysis.quadrature import integral_ball
from .budget import StuckError
from .goals import NONNEGATIVE, POSITIVE, Condition


class BaseLaw(NamedTuple):
    """A law with no location or scale. Its formulas are in the shapes, x and t.

    If it has a `transform`, that is the mean of `kernel` for each t at which `room` is positive.
    Both may be differentiated by t there.
    """

    shapes: str
    support: tuple[str, str]
    density: str
    transform: str = ""
    room: str = "1"
    kernel: str = "exp(t*x)"
    positive: tuple[str, ...] = ()
    nonnegative: tuple[str, ...] = ()
    whole: tuple[str, ...] = ()
    op: str = "integral"


class Variant(NamedTuple):
    """The law of `image`, where x has the law `family` with the shapes `values`."""

    shapes: str
    family: str
    values: tuple[str, ...] = ()
    image: str = "x"
    positive: tuple[str, ...] = ()


_LINE, _HALF_LINE = ("-inf", "inf"), ("0", "inf")
_Counts = partial(BaseLaw, op="sum")
FAMILIES = {
    "norm": BaseLaw("", _LINE, "exp(-x^2/2)/sqrt(2*pi)", "exp(t^2/2)"),
    "laplace": BaseLaw("", _LINE, "exp(-|x|)/2", "1/(1 - t^2)", "1 - t^2"),
    "logistic": BaseLaw(
        "", _LINE, "exp(-|x|)/(1 + exp(-|x|))^2", "exp(lgamma(1 + t) + lgamma(1 - t))", "1 - t^2"
    ),
    "t": BaseLaw(
        "df",
        _LINE,
        "(1 + x^2/df)^(-(df + 1)/2)*gamma((df + 1)/2)/gamma(df/2)/sqrt(df*pi)",
        positive=("df",),
    ),
    "gamma": BaseLaw(
        "a",
        _HALF_LINE,
        "x^(a - 1)*exp(-x)/gamma(a)",
        "exp(-a*log(1 - t))",
        "1 - t",
        positive=("a",),
    ),
    "beta": BaseLaw(
        "a b",
        ("0", "1"),
        "x^(a - 1)*(1 - x)^(b - 1)*gamma(a + b)/gamma(a)/gamma(b)",
        "exp(-a*log(1 - t))",
        "1 - t",
        kernel="exp(-(a + b)*log(1 - t*x))",
        positive=("a", "b"),
    ),
    "binom": _Counts(
        "n p",
        ("0", "n"),
        "binomial(n, x)*p^x*(1 - p)^(n - x)",
        "exp(n*log(1 - p + p*exp(t)))",
        nonnegative=("n", "p", "1 - p"),
        whole=("n",),
    ),
    "poisson": _Counts(
        "mu", _HALF_LINE, "exp(-mu)*mu^x/x!", "exp(mu*(exp(t) - 1))", nonnegative=("mu",)
    ),
    "geom": _Counts(
        "p",
        ("1", "inf"),
        "p*(1 - p)^(x - 1)",
        "p*exp(t)/(1 - (1 - p)*exp(t))",
        "1 - (1 - p)*exp(t)",
        positive=("p",),
        nonnegative=("1 - p",),
    ),
    "randint": _Counts(
        "low high",
        ("low", "high - 1"),
        "1/(high - low)",
        positive=("high - low",),
        whole=("low", "high"),
    ),
}
VARIANTS = {
    name: Variant(f.shapes, name, tuple(f.shapes.split())) for name, f in FAMILIES.items()
} | {
    "uniform": Variant("", "beta", ("1", "1")),
    "expon": Variant("", "gamma", ("1",)),
    "chi2": Variant("df", "gamma", ("df/2",), "2*x"),
    "chi": Variant("df", "gamma", ("df/2",), "sqrt(2*x)"),
    "rayleigh": Variant("", "gamma", ("1",), "sqrt(2*x)"),
    "pareto": Variant("b", "gamma", ("1",), "exp(x/b)", ("b",)),
    "weibull_min": Variant("c", "gamma", ("1",), "x^(1/c)", ("c",)),
    "gumbel_r": Variant("", "gamma", ("1",), "-log(x)"),
    "halfnorm": Variant("", "norm", (), "|x|"),
    "lognorm": Variant("s", "norm", (), "exp(s*x)", ("s",)),
    "cauchy": Variant("", "t", ("1",)),
    "bernoulli": Variant("p", "binom", ("1", "p")),
    "rademacher": Variant("", "binom", ("1", "1/2"), "2*x - 1"),
    "atom": Variant("", "randint", ("0", "1")),
}
MEANS = {f"E[{name}]": family for name, family in FAMILIES.items()}
OPERATORS.update({op: len(family.shapes.split()) for op, family in MEANS.items()})


def entry(mean: Operator, text: str, **more: Term) -> Term:
    """A formula of a mean's family, in which x is the bound variable."""
    shapes = dict(zip(MEANS[mean.op].shapes.split(), mean.ends, strict=True))
    finite = {name: x for name, x in shapes.items() if isinstance(x, Term)}
    if finite != shapes:
        raise StuckError("a shape is infinite")
    return formula(text, variable(mean.bound), guard=None, **finite, **more)


def conditions(mean: Operator, integers: tuple[str, ...] = ()) -> list[Condition]:
    """What the shapes of a mean must satisfy, where some variables are integers."""
    family = MEANS[mean.op]
    whole = [f"floor({x}) - {x}" for x in family.whole if not is_whole(entry(mean, x), integers)]
    kinds = {POSITIVE: family.positive, NONNEGATIVE: (*family.nonnegative, *whole)}
    return [Condition(entry(mean, text), signs) for signs, texts in kinds.items() for text in texts]


def support(mean: Operator) -> list[Term | float]:
    """The ends of the range of a mean."""
    return [float(x) if "inf" in x else entry(mean, x) for x in MEANS[mean.op].support]


def unfolded(mean: Operator, body: Term | None = None) -> Operator:
    """The integral or sum that a mean is, or that of another body."""
    law, x = MEANS[mean.op], variable("#mean")  # a shape may have an outer bound variable
    f = substitute(body or mean.body, {mean.bound: x})
    return bind(law.op, x.label, entry(mean, law.density, x=x) * f, *support(mean))


def _mean_ball(mean: Operator, point: dict[str, arb]) -> arb:
    if not all(ball_sign(value(c.term, point)) in c.signs for c in conditions(mean)):
        return arb.nan()
    return value(unfolded(mean), point)


ENCLOSERS.update(dict.fromkeys(MEANS, _mean_ball), integral=integral_ball)
