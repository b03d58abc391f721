import pytest
from flint import arb, ctx
from mpmath import mp

from boundkit.numerics.special import gamma_lower, gamma_upper


@pytest.mark.parametrize(
    ("a", "z"),
    [("0.3", "2.1"), ("0.3", "1e15"), ("31.1", "0.1"), ("1000.3", "900.1"), ("1000.3", "5000.1")],
)
def test_incomplete_gamma_functions_agree_with_mpmath(a, z):
    with ctx.workprec(150), mp.workdps(70):
        for function, ends in ((gamma_lower, (0, z)), (gamma_upper, (z, "inf"))):
            found = function(arb(a), arb(z))
            assert found.rel_accuracy_bits() > 90
            assert found.overlaps(arb(str(mp.gammainc(mp.mpf(a), *map(mp.mpf, ends)))))
