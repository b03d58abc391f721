"""The prover: inequalities and their best constants."""

import json
import math
import operator
import statistics
import time
from fractions import Fraction
from functools import partial, reduce
from pathlib import Path

from mpmath import mp

import boundkit as bk
from boundkit.symbolic.parser import parse_statement

from .harness import Case, Command, Finding

LISTS = Path(__file__).parents[1] / "tests" / "prover" / "claims"
CHI_SQUARE = ("exp(-x)/sqrt(1-2*x) <= exp(2*x^2)", "-1/4 <= x <= 1/4")
POLYNOMIAL = {
    "Cauchy-Schwarz in 3 variables": ("(a+b+c)^2 <= 3*(a^2+b^2+c^2)", None),
    "Schur's inequality": (
        "a*(a-b)*(a-c) + b*(b-a)*(b-c) + c*(c-a)*(c-b) >= 0",
        "a >= 0, b >= 0, c >= 0",
    ),
    "a false quartic": ("x^4 + y^4 + 1 >= 2.9*x*y", None),
}
TRANSCENDENTAL = {
    "the chi-square mgf": CHI_SQUARE,
    "Hoeffding's lemma": ("log(1 - p + p*exp(h)) - p*h <= h^2/8", "0 <= p <= 1"),
    "DLSV23 Lemma 24": (
        "sqrt(l)*b + sqrt((1-l*b)*(1-b)) >= exp((l-1)*b)",
        "3/4 <= l <= 1, 0 <= b <= 1",
    ),
    "a crossing past 1e3000": ("x^(1/1000) <= log(x)", "x >= 3"),
}
RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def decide(claim, where):
    status = bk.prove(claim, where).status
    if status == "undecided":
        raise RuntimeError(f"{claim} stayed undecided")
    return status


def z3_decide(claim, where):
    """z3 has no exp or log, so it is a peer on polynomials only. It too starts from the text."""
    import z3

    def term(node):
        if not node.args:
            return z3.Real(node.label) if node.op == "name" else z3.RealVal(Fraction(node.label))
        if node.op == "^":
            return term(node.args[0]) ** int(node.args[1].label)
        args = [term(arg) for arg in node.args]
        combine = {"+": operator.add, "*": operator.mul, "/": operator.truediv}
        return -args[0] if node.op == "neg" else reduce(combine[node.op], args)

    def formula(chain):
        return z3.And([RELATIONS[op](term(a), term(b)) for a, op, b in chain.links()])

    statement, solver = parse_statement(claim, where), z3.Solver()
    solver.set("timeout", 5000)
    solver.add(*map(formula, statement.conditions), z3.Not(formula(statement.claim)))
    return solver.check()


def float_root():
    from scipy.optimize import brentq

    return brentq(lambda z: math.log(1 - z) + 2 * z, 0.5, 0.9)


def cases(scale):
    degree = 6 * scale
    bernoulli = (f"(1-p)^{degree} >= 1 - {degree}*p", "0 <= p <= 1")
    polynomial = {f"Bernoulli's inequality, degree {degree}": bernoulli}
    for name, claim in (polynomial | (POLYNOMIAL if scale == 1 else {})).items():
        yield Case(f"prove: {name}", partial(decide, *claim), "z3", partial(z3_decide, *claim))
    taylor = " + ".join(f"x^{k}/{k}!" for k in range(2 * scale + 2))
    claim = (f"exp(x) >= {taylor}", None)
    yield Case(f"prove: Taylor bound of degree {2 * scale + 1} on exp", partial(decide, *claim))
    if scale > 1:
        return
    for name, claim in TRANSCENDENTAL.items():
        yield Case(f"prove: {name}", partial(decide, *claim), seconds=10)
    yield Case(
        "best_constant: cosh x <= exp(c x^2)",
        lambda: bk.best_constant("cosh(x) <= exp(c*x^2)", minimize="c"),
        truth=lambda: 0.5,
    )
    yield Case(
        "best_constant: log(1-z) >= -2z on [0, c]",
        lambda: bk.best_constant("log(1-z) >= -2*z", "0 <= z <= c", maximize="c"),
        "brentq, which proves nothing",
        float_root,
        truth=lambda: 1 + mp.lambertw(-2 / mp.e**2) / 2,
    )
    certificate = bk.prove(*CHI_SQUARE).certificate
    yield Case("verify: the chi-square mgf", lambda: bk.verify(certificate).status)
    yield Case("boundkit prove", Command("prove", CHI_SQUARE[0], "--where", CHI_SQUARE[1]))


def findings():
    lines = [line for path in sorted(LISTS.iterdir()) for line in path.read_text().splitlines()]
    verdicts = []
    for group, what, work, share in (
        ("required", "the claims that it must decide", 10, 1),
        ("tuned", "other claims that it was tuned on", 3, 0.85),
        ("held out", "claims that it was not tuned on", 3, 0.85),
        ("six proofs", "the steps of six proofs that it was tuned on", 12, 0.92),
        ("held out steps", "the steps of eleven proofs that it was not tuned on", 12, 0.8),
        ("held out twins", "a false twin of each true one of those", 12, 0),
    ):
        times, right, wrong = [], 0, 0
        for entry in (entry for entry in map(json.loads, lines) if entry["group"] == group):
            start = time.perf_counter()
            options = {key: entry.get(key) for key in ("where", "integer", "eventually")}
            decision = bk.prove(entry["claim"], **options, work=work)
            times.append(time.perf_counter() - start)
            verdicts += [decision] * (decision.status != "undecided")
            right += decision.status == ("proved" if entry["true"] else "refuted")
            wrong += decision.status == ("refuted" if entry["true"] else "proved")
        median = statistics.median(times)
        yield Finding(
            f"{what}, with {work} units of work each",
            f"{right} of {len(times)} decided, {wrong} wrong; median {1000 * median:.0f} ms, "
            f"slowest {max(times):.2f} s",
            f"{share:.0%} decided, none wrong, median 0.2 s",
            right >= share * len(times) and not wrong and median <= 0.2,
        )
    yield from checking(verdicts)


def checking(verdicts):
    checked = [decision for decision in verdicts if decision.checked]
    proofs = [decision for decision in checked if decision.status == "proved"]
    size = statistics.median(len(json.dumps(proof.certificate)) for proof in proofs)
    yield Finding(
        "verdicts that the checker has replayed",
        f"{len(checked)} of {len(verdicts)}; the median proof has {size / 1000:.1f} kB",
        "95%, and under 20 kB",
        len(checked) >= 0.95 * len(verdicts) and size < 20_000,
    )
    replays = []
    for proof in proofs:
        start = time.perf_counter()
        bk.verify(proof.certificate)
        replays.append(time.perf_counter() - start)
    replay = statistics.median(replays)
    search = statistics.median(p.seconds - t for p, t in zip(proofs, replays, strict=True))
    yield Finding(
        "the median replay, beside the median search",
        f"{1000 * replay:.1f} ms and {1000 * search:.1f} ms",
        "at most half",
        replay <= search / 2,
    )
