from .discrete.finite import finite as finite
from .multivariate.smoothed import SmoothedLaw as SmoothedLaw
from .smoothing.fisher import normal_variance as normal_variance
from .smoothing.smoothed import BLOCK as BLOCK
from .smoothing.smoothed import Smoothed as Smoothed
from .smoothing.smoothed import smooth as smooth
