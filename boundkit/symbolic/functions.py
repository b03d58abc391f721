"""The table of functions. The parser, `Theorem`, the prover and the audit all read it.

A new function is one entry. The prover trusts what an entry states, and a test checks each
statement against the others. Formulas are text in x (and y), as `boundkit prove` reads it.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from fractions import Fraction
from functools import cache, partial
from math import ceil, floor, inf
from typing import NamedTuple

from flint import arb, arb_series, fmpq

from ..numerics import intervals, special
from ..numerics.balls import as_fmpq
from ..numerics.caching import cached_property


class Routes(NamedTuple):
    """Who computes a function. Outside its domain each must give no finite real number.

    NumPy, SciPy and mpmath are only named, so that they load when they are needed.
    """

    ball: Callable[..., arb]
    double: str = ""
    mpmath: str = ""


@dataclass(frozen=True, eq=False)
class Function:
    """Give a `definition`, or else `routes`, a `derivative` and the `domain`.

    A defined function has the domain of its definition, and needs routes only to avoid
    cancellation. Any other is a kernel of the prover's terms. With a derivative, it must be
    continuous on its domain and analytic inside it. All the other fields only help.
    """

    routes: Routes | None = None
    _: KW_ONLY
    definition: str = ""
    derivative: str = ""
    domain: tuple[float, float] = (-inf, inf)  # each end is exactly this double
    closed: bool = False  # whether the finite ends belong to the domain
    between_poles: bool = False  # whether it is defined outside the domain too, but not at integers
    continuous: bool = False  # although it has no derivative

    trend: int = 0  # 1 if it rises strictly, and -1 if it falls strictly
    limits: tuple[str, str] = ("-inf", "inf")  # at the ends of the domain, if it has a trend
    inverse: str = ""  # if it rises, and reaches its finite limits
    odd: bool = False
    values: Mapping[int, str] = field(default_factory=dict)  # exact ones

    exact: Callable[..., Fraction | int] | None = None  # if it takes rationals to rationals
    range: Callable[..., intervals.Interval] | None = None  # else by the trend, or by one ball
    series: Callable[..., arb_series | None] | None = None  # else by the derivative
    costly: bool = False  # whether one value at a high precision can outlast a budget

    arity: int = 1  # the number of operands, which its formulas call x and y
    variadic: bool = False  # whether it takes several operands, two at a time
    spellings: tuple[str, ...] = ()  # other names that the parser reads
    sympy: str = ""  # the name of SymPy's class, if it differs
    tex: str = ""  # a name, or a form with %s for the operand

    @cached_property
    def ball(self) -> Callable[..., arb]:
        """The route of a kernel in balls."""
        assert self.routes, "a function needs routes or a definition"
        return self.routes.ball

    @cached_property
    def finite_ends(self) -> list[tuple[fmpq, int]]:
        """Each finite end of the domain, and the direction in which the domain lies from it."""
        ends = zip(self.domain, (1, -1), strict=True)
        return [(as_fmpq(end), inward) for end, inward in ends if abs(end) < inf]

    @property
    def is_positive(self) -> bool:
        """Whether every value is. It then tends to 0 at an open end."""
        return bool(self.trend) and not self.closed and self.limits[self.trend < 0] == "0"


def _greater(s: arb_series, t: arb_series) -> arb_series | None:
    return s if s[0] > t[0] else t if s[0] < t[0] else None


_NEXT_ORDER = "the next polygamma function"  # which the parser does not read: see `polygamma`

FUNCTIONS = {
    "exp": Function(
        Routes(arb.exp, "numpy.exp", "mpmath.exp"),
        derivative="exp(x)",
        trend=1,
        limits=("0", "inf"),
        range=intervals.exp,
        series=arb_series.exp,
        tex=r"\exp",
    ),
    "expm1": Function(Routes(arb.expm1, "numpy.expm1", "mpmath.expm1"), definition="exp(x) - 1"),
    "log": Function(
        Routes(arb.log, "numpy.log", "mpmath.log"),
        derivative="1/x",
        domain=(0, inf),
        trend=1,
        range=intervals.log,
        series=arb_series.log,
        spellings=("ln",),
        tex=r"\log",
    ),
    "log1p": Function(Routes(arb.log1p, "numpy.log1p", "mpmath.log1p"), definition="log(1 + x)"),
    # Arb's own are exact at the powers of the base.
    "log2": Function(Routes(lambda x: x.log_base(2)), definition="log(x)/log(2)", tex=r"\log_2"),
    "log10": Function(
        Routes(lambda x: x.log_base(10)), definition="log(x)/log(10)", tex=r"\log_{10}"
    ),
    "sqrt": Function(
        Routes(arb.sqrt, "numpy.sqrt", "mpmath.sqrt"), definition="x^(1/2)", tex=r"\sqrt{%s}"
    ),
    "abs": Function(
        Routes(abs, "numpy.abs", "mpmath.fabs"),
        continuous=True,
        exact=abs,
        range=intervals.absolute,
        series=lambda s: _greater(s, -s),
        sympy="Abs",
        tex=r"\left|%s\right|",
    ),
    "sign": Function(
        Routes(arb.sgn, "numpy.sign", "mpmath.sign"),
        exact=lambda x: (x > 0) - (x < 0),
        range=lambda x: (x[0].sgn(), x[1].sgn()),
        series=lambda s: s * 0 + s[0].sgn() if s[0] != 0 else None,
        spellings=("sgn",),
    ),
    "max": Function(
        Routes(arb.max, "numpy.maximum", "builtins.max"),
        continuous=True,
        exact=max,
        range=lambda x, y: (max(x[0], y[0]), max(x[1], y[1])),
        series=_greater,
        variadic=True,
        sympy="Max",
        tex=r"\max",
    ),
    "min": Function(
        Routes(arb.min, "numpy.minimum", "builtins.min"),
        definition="-max(-x, -y)",
        exact=min,
        variadic=True,
        sympy="Min",
        tex=r"\min",
    ),
    "floor": Function(
        Routes(arb.floor, "numpy.floor", "mpmath.floor"),
        exact=floor,
        range=lambda x: intervals.monotone(arb.floor, *x),
        tex=r"\left\lfloor %s\right\rfloor",
    ),
    "ceil": Function(
        Routes(arb.ceil, "numpy.ceil", "mpmath.ceil"),
        definition="-floor(-x)",
        exact=ceil,
        spellings=("ceiling",),
        sympy="ceiling",
        tex=r"\left\lceil %s\right\rceil",
    ),
    "sin": Function(
        Routes(arb.sin, "numpy.sin", "mpmath.sin"),
        derivative="cos(x)",
        range=partial(intervals.wave, arb.sin, 0.25),
        series=arb_series.sin,
        tex=r"\sin",
    ),
    "cos": Function(
        Routes(arb.cos, "numpy.cos", "mpmath.cos"),
        derivative="-sin(x)",
        range=partial(intervals.wave, arb.cos, 0),
        series=arb_series.cos,
        tex=r"\cos",
    ),
    "tan": Function(
        Routes(arb.tan, "numpy.tan", "mpmath.tan"), definition="sin(x)/cos(x)", tex=r"\tan"
    ),
    "atan": Function(
        Routes(arb.atan, "numpy.arctan", "mpmath.atan"),
        derivative="1/(1 + x^2)",
        trend=1,
        limits=("-pi/2", "pi/2"),
        odd=True,
        values={0: "0", 1: "pi/4"},
        series=arb_series.atan,
        spellings=("arctan",),
    ),
    "asin": Function(
        Routes(arb.asin, "numpy.arcsin", "mpmath.asin"),
        derivative="1/sqrt(1 - x^2)",
        domain=(-1, 1),
        closed=True,
        trend=1,
        limits=("-pi/2", "pi/2"),
        inverse="sin(x)",
        odd=True,
        values={0: "0", 1: "pi/2"},
        spellings=("arcsin",),
    ),
    "acos": Function(
        Routes(arb.acos, "numpy.arccos", "mpmath.acos"),
        definition="pi/2 - asin(x)",
        spellings=("arccos",),
    ),
    # The angle of the point (y, x), from that of (|y|, x). sign(2*sign(x) + 1) is 1 at 0.
    "atan2": Function(
        definition="2*atan(x/(sqrt(x^2 + y^2) + abs(y)))*sign(2*sign(y) + 1)"
        " + pi/2*sign(2*sign(x) + 1)*(1 - sign(2*sign(y) + 1))",
        arity=2,
    ),
    "lambertw": Function(definition="lambertw_e(e*x)", sympy="LambertW", tex="W"),
    # W(x/e), because the end of a domain must be a double.
    "lambertw_e": Function(
        Routes(
            lambda x: x if x == -1 else (x / arb.const_e()).lambertw(),
            "boundkit.symbolic.lambert.double",
            "boundkit.symbolic.lambert.precise",
        ),
        derivative="1/(x + exp(1 + lambertw_e(x)))",
        domain=(-1, inf),
        closed=True,
        trend=1,
        limits=("-1", "inf"),
        inverse="x*exp(1 + x)",
        values={-1: "-1", 0: "0"},
    ),
    "sinh": Function(
        Routes(arb.sinh, "numpy.sinh", "mpmath.sinh"), definition="(exp(x) - exp(-x))/2"
    ),
    "cosh": Function(
        Routes(arb.cosh, "numpy.cosh", "mpmath.cosh"), definition="(exp(x) + exp(-x))/2"
    ),
    "tanh": Function(
        Routes(arb.tanh, "numpy.tanh", "mpmath.tanh"), definition="1 - 2/(exp(2*x) + 1)"
    ),
    "erf": Function(Routes(arb.erf, "scipy.special.erf", "mpmath.erf"), definition="1 - erfc(x)"),
    "erfc": Function(
        Routes(arb.erfc, "scipy.special.erfc", "mpmath.erfc"),
        derivative="-2*exp(-x^2)*pi^(-1/2)",
        trend=-1,
        limits=("2", "0"),
        series=arb_series.erfc,
        costly=True,
    ),
    "Phi": Function(definition="erfc(-x/sqrt(2))/2", tex=r"\Phi"),
    "gamma": Function(
        Routes(arb.gamma, "scipy.special.gamma", "mpmath.gamma"),
        domain=(0, inf),
        between_poles=True,
        continuous=True,
        range=intervals.gamma,
        series=arb_series.gamma,
        costly=True,
        tex=r"\Gamma",
    ),
    "loggamma": Function(
        Routes(arb.lgamma, "scipy.special.loggamma", "mpmath.loggamma"),
        derivative=_NEXT_ORDER,
        domain=(0, inf),
        range=intervals.loggamma,
        series=arb_series.lgamma,
        costly=True,
        spellings=("lgamma",),
        tex=r"\log\Gamma",
    ),
    "factorial": Function(definition="gamma(x + 1)"),
    "rgamma": Function(  # 1/gamma, which is 0 at the poles
        Routes(arb.rgamma, "scipy.special.rgamma", "mpmath.rgamma"),
        continuous=True,
        series=arb_series.rgamma,
        costly=True,
    ),
    "binomial": Function(
        definition="gamma(x + 1)*rgamma(y + 1)*rgamma(x - y + 1)", arity=2, tex=r"\binom{%s}{%s}"
    ),
}


@cache
def polygamma(order: int) -> Function:
    """The derivative of loggamma of order `order` + 1. Only the prover meets these."""
    if order < 0:
        return FUNCTIONS["loggamma"]
    return Function(
        Routes(partial(special.polygamma, order)),
        derivative=_NEXT_ORDER,
        domain=(0, inf),
        trend=(-1) ** order,
        limits=("inf" if order % 2 else "-inf", "0" if order else "inf"),
        costly=True,
    )
