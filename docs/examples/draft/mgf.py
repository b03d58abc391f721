"""A claim of the same draft that is about all laws, so that it can be tested but not proved."""

from fractions import Fraction

from flint import arb

from proofs_checks import Family, claim, search

PAPER = "Draft"


def coin(heads: int, tilt: int) -> dict:
    """A centred Bernoulli variable. Fractions and balls make a violation a certified one."""
    p, t = Fraction(heads, 1000), Fraction(tilt, 100)
    mgf = 1 + arb(heads) / 1000 * (arb(tilt) / 100).expm1()
    return {"log_mgf": mgf.log() - arb(heads * tilt) / 10**5, "variance": p * (1 - p), "t": t}


@claim("Lemma 4")
def moment_generating_function():
    """A centred variable that is at most 1 has this log-MGF for 0 < t ≤ 1."""
    coins = Family(coin, heads=(1, 999), tilt=(1, 100))
    return search("log_mgf <= c*variance*t^2", coins, minimize="c", printed="0.72")
