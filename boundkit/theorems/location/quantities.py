"""The symbols of the location theorems.

The samples are x_i = lambda + y_i, with y_i drawn from a known law f. Smoothing gives
f_R = f * N(0, R), whose score is s and whose Fisher information is I_R. The start misses lambda
by eps. Errors are measured by |x|_M^2 = x'Mx, and T = M^(1/2) I_R^-1 M^(1/2).
"""

from ...symbolic.symbols import Quantity

location_error = Quantity(
    "error", r"\lvert\hat\lambda - \lambda\rvert", "the error of the location", nonnegative=True
)
metric_error = Quantity(
    "error", r"\lVert\hat\lambda - \lambda\rVert_M", "the location's error, in the norm of M",
    nonnegative=True,
)  # fmt: skip

r = Quantity("r", "r", "the smoothing radius", positive=True)
fisher = Quantity("fisher", r"\mathcal{I}_r", "the smoothed Fisher information", positive=True)
iqr = Quantity("iqr", r"\mathrm{IQR}", "the interquartile range of f", nonnegative=True)
eps_max = Quantity(
    "eps_max", r"\varepsilon_{\max}", "a bound on the error of the start", nonnegative=True
)
tau = Quantity("tau", r"\tau", "a bound on eps' R^-1 eps", nonnegative=True)
kappa = Quantity("kappa", r"\kappa", "the largest ratio of w' R^-1 w to w' I_R w", positive=True)
gamma = Quantity("gamma", r"\gamma", "the approximation parameter", positive=True)

t_trace = Quantity(
    "t_trace", r"\mathrm{Tr}(T)", "the trace of T = M^(1/2) I_R^-1 M^(1/2)", positive=True
)
t_norm = Quantity(
    "t_norm", r"\lVert T\rVert", "the operator norm of T = M^(1/2) I_R^-1 M^(1/2)", positive=True
)
c_norm = Quantity(
    "c_norm", r"\lVert C\rVert", "the operator norm of C = R^(-1/2) I_R^-1 M^(1/2)", positive=True
)
c_frobenius = Quantity("c_frobenius", r"\lVert C\rVert_F", "the Frobenius norm of C", positive=True)
cov_trace = Quantity(
    "cov_trace", r"\mathrm{Tr}(\Sigma)", "the trace of the covariance of f", nonnegative=True
)
cov_norm = Quantity(
    "cov_norm", r"\lVert\Sigma\rVert", "the operator norm of the covariance of f", positive=True
)

SYMBOLS = [r, fisher, iqr, eps_max, tau, kappa, gamma]
SYMBOLS += [t_trace, t_norm, c_norm, c_frobenius, cov_trace, cov_norm]
# Abbreviations, which a theorem defines under `where`.
SYMBOLS += [Quantity("L", positive=True), Quantity("rho", positive=True)]
SYMBOLS += [Quantity("tau_0", nonnegative=True)]
