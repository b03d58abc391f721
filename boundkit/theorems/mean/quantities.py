"""The symbols and settings that the theorems on a mean share."""

from ...symbolic.symbols import Quantity

trim_bias = Quantity(
    "trim_bias", r"\lvert\mu - \mu^*\rvert", "how far trimming moves the mean", nonnegative=True
)
trim_sigma = Quantity(
    "trim_sigma", r"\sigma^*", "the standard deviation of the trimmed law", nonnegative=True
)
eps = Quantity("eps", r"\epsilon_{n,\delta}(p)", "the error function of p", nonnegative=True)
shift = Quantity(
    "shift", r"\lvert\mu_q - \mu_p\rvert", "the distance between the two means", nonnegative=True
)
worse_error = Quantity(
    "worse_error",
    r"\max(e_p, e_q)",
    "the larger of an estimator's errors on p and on q, each at confidence 1 - delta",
    nonnegative=True,
)
eps_third = Quantity(
    "eps_third", r"\epsilon_{n/3,\delta}(p)", "the error function of p at n/3", nonnegative=True
)
h2 = Quantity(
    "hellinger_squared", r"d_H^2", "the squared Hellinger distance of p and q", nonnegative=True
)
test_error = Quantity(
    "test_error", r"\max(\alpha, \beta)", "the larger of a test's two error probabilities"
)

SYMBOLS = [trim_bias, trim_sigma, eps, eps_third, h2]

PARTNER = (
    "Let p have a finite mean and not be a point mass. Some law q other than p has dq/dp <= 2, "
    "(1 - H^2(p, q))^(2n) >= 4 delta, and a mean this far from that of p."
)
ANY_TEST = "A test sees n independent samples from p or from q, and must say which."
