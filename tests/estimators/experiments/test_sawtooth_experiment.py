from estimators.experiments import sawtooth


def test_the_teeth_help_only_at_large_n():
    result = sawtooth.run(runs=60, sizes=(300, 30_000), rng=0)
    small, large = result.figures
    assert small.r > 0.04 > large.r
    assert small.tuned > 0.6 * result.gaussian_limit
    assert result.fisher_limit < large.tuned < large.mean / 3
