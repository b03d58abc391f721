"""A computed guarantee as LaTeX for a paper: hypothesis, claim, and the theorem behind it."""

from dataclasses import replace

from flint import arb

from ...numerics.inputs import decimal_text, exact
from ...precision import workprec
from ...symbolic.layout import display
from ...symbolic.tex.writing import latex_number
from ...theorems.norm.mixing import SPLIT_SPECTRUM
from ...value import Value
from .bound import NormBound
from .comparison import Comparison
from .forms import BOUNDED_FORM, GLP23_FORM
from .spectra import Question

_DIGITS = 8
_ON_THE_RANGE = {"d", "c_frobenius", "excess"}  # the symbols that depend on the rank
_DEFINITIONS = {
    "log_det": r"$\Lambda = -\log\det(I - t\Sigma/\lVert\Sigma\rVert)$",
    "bessel": r"$F = {}_0F_1(; d/2; R^2\rho^2/4)$",
    "phi": r"$\varphi = 2(e^u - 1 - u)/u^2$",
    "moment": r"$m_k \ge \operatorname{E} (n \lVert\bar x - \mu\rVert / B)^{2k}$ by recursion",
    "excess": r"$M = \operatorname{E} (K - np - a)_+^2$ for a binomial $K$ with $n$ trials and "
    r"$p = \lVert\Sigma\rVert / (\lVert\Sigma\rVert + B^2)$",
    "mean_slope": r"$\bar\tau = \sum_j p_j \tau_j$",
    "mean_cost": r"$\bar K = \sum_j p_j (K_j + \log(p_j/\pi_j))$ over Gaussian priors of weights "
    r"$\pi_j$, whose mixtures are at least $\exp(\tau_j n \lVert\bar x - \mu\rVert - K_j)$",
}


def _number(x: str | arb) -> str:
    text = Value.from_ball(x.mid(), digits=_DIGITS).text() if isinstance(x, arb) else x
    return latex_number(text)


def paragraph(table: Comparison, digits: int) -> str:
    """The answer of a comparison, rounded to its safe side, with the theorem that gives it."""
    solution = table.solution
    if not 0 < solution["delta"] < 1:
        return _claim(table, digits)
    method = table.methods[table.method]
    method = (table.unknown == "delta" and method.for_tail) or method
    level = exact(solution["delta"], "the tail in a LaTeX statement")
    question = replace(table.question, n=solution["n"], delta=level)
    return f"{_claim(table, digits)}\n{_derivation(method, question)}"


def _claim(table: Comparison, digits: int) -> str:
    """The hypothesis and the guarantee."""
    bound, trace, m = table.known.bound, table.known.trace, table.spectra.in_metric
    n, rho, delta = (_number(table.text(name, digits)) for name in ("n", "radius", "delta"))
    norm = r"\lVert\bar x - \mu\rVert" + ("_M" if m else "")
    hypothesis = table.known.form.latex
    if bound is not None:
        hypothesis = f"{hypothesis.removesuffix('$')} = {_number(decimal_text(bound))}$"
    space = r"\mathbf{R}" + (f"^{{{table.dimension}}}" if table.dimension > 1 else "")
    vectors = r"x_1, x_2, \ldots" if table.question.anytime else r"x_1, \dots, x_n"
    kind = r"be i.i.d.\ with mean $\mu$, and suppose that"
    if table.question.martingale:
        kind = r"be random. Suppose that, given those before it, each has mean $\mu$ and"
    lines = [
        rf"Let ${vectors} \in {space}$ {kind}",
        f"{hypothesis}.",
        f"For $n = {n}$, the sample mean satisfies",
        rf"\[ \Pr\left[{norm} > {rho}\right] \le {delta}. \]",
    ]
    if table.question.anytime:
        lines[2:] = [
            "There are radii $r_n$, fixed in advance, such that the means of the first $n$ satisfy",
            rf"\[ \Pr\left[{norm} > r_n \text{{ for some }} n\right] \le {delta}, \]",
            rf"and $r_n \le {rho}$ at $n = {n}$.",
        ]
    if trace is not None and table.spectra.given.majorant:
        most = _number(decimal_text(trace))
        lines.insert(2, f"Suppose also that the covariance has trace at most ${most}$.")
        most += r" \lVert M\rVert" if m else ""
        lines.append(f"Below, only the largest eigenvalues are kept, up to the sum ${most}$.")
    return "\n".join(lines)


def _derivation(method: NormBound, question: Question) -> str:
    """The theorem that gives the guarantee, and the values at which it was evaluated."""
    spectra, choice, lines = question.spectra, method.tune(question), []
    if method.sure_square(spectra) is not None:
        return "No $x_i$ is farther than this from $\\mu$, so neither is their mean."
    symbols = method.theorem.parameters
    bounded, converted = spectra.form is BOUNDED_FORM, spectra.conversion is not GLP23_FORM
    if spectra.in_metric:
        old, new = ("B", r"\lVert M\rVert^{1/2} B") if "b" in symbols else ("C", "C M^{1/2}")
        lines.append(
            r"For the vectors $M^{1/2} x_i$, replace $\Sigma$ by $M^{1/2} \Sigma M^{1/2}$ and "
            f"${old}$ by ${new}$."
        )
    if m := choice.free.get("m"):
        lines.append(rf"Project the vectors on the leading directions of $\Sigma$, with $d = {m}$.")
    elif spectra.sigma.size < spectra.given.size and symbols.keys() & _ON_THE_RANGE:
        lines.append(
            r"Restrict the vectors, and $C$, to the range of $\Sigma$, so that "
            f"$d = {spectra.sigma.size}$."
        )
    with workprec(256):
        if converted and "w" in choice.free:
            form = spectra.conversion
            start = r"With $C = B I$, Bennett's inequality" if bounded else "The hypothesis"
            stretch, reach = (_number(f(choice.free["w"])) for f in (form.stretch, form.reach))
            lines.insert(
                0,
                f"{start} gives\n{GLP23_FORM.latex},\n"
                rf"once $\Sigma$ is multiplied by ${stretch}$ and $C$ is divided by ${reach}$.",
            )
        values = method.arguments(question, choice)
        del values["n"]
        values.pop("d", None)
        rest = values.pop("rest", None)
        shown = [rf"{symbols[k].tex} \approx {_number(x)}" for k, x in values.items()]
    defined = [text for key, text in _DEFINITIONS.items() if key in symbols]
    lines.append("The claim follows from")
    lines.append(f"\\[\n{method.theorem.latex()}\n\\]")
    lines.append(f"with {' and '.join(defined)}," if defined else "")
    clauses = [f"{clause}," for clause in shown[:-1]] + [f"{shown[-1]}."]
    lines.append(f"at\n\\[\n{display(clauses[0], *([each] for each in clauses[1:]))}\n\\]")
    if rest is not None:
        lines.append(r"That gives a radius $\rho_0$ in those directions. In the others, the given")
        lines.append(rf"$\Sigma$ has trace at most $T' \approx {_number(rest)}$, and")
        lines.append(f"\\[\n{SPLIT_SPECTRUM.latex()}\n\\]")
    return "\n".join(filter(None, lines))
