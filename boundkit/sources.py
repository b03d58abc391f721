"""The papers that statements cite."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Paper:
    """A key for BibTeX, the name by which a reader knows the work, and the full reference."""

    key: str
    name: str
    reference: str

    def at(self, item: str = "") -> Source:
        """Cite one numbered item, such as "Theorem 5.1", or else the whole."""
        return Source(self, item)


@dataclass(frozen=True)
class Source:
    """One item of one paper."""

    paper: Paper
    item: str

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.paper.name, self.item]))


def _ours(page: str, title: str) -> Paper:
    """A page of docs/proofs/, by the start of its title."""
    reference = f"{BOUNDKIT.reference} The proof is in docs/proofs/{page}.md."
    return Paper(BOUNDKIT.key, f"boundkit: {title}", reference)


BOUNDKIT = Paper("boundkit", "boundkit", "Derived for boundkit and not peer reviewed.")
BOUNDED_VECTORS = _ours("bounded", "Bounded vectors")
EVERY_N = _ours("anytime", "A radius for every n")
FROM_DATA = _ours("from-data", "A radius for vectors")
INTERVALS = _ours("intervals", "Intervals for numbers")
KNOWN_LAW = _ours("known-law", "Bounds from a known law")
MEDIAN_OF_MEANS = _ours("median-of-means", "Median-of-means")
MIXING = _ours("mixing", "The mixing bounds")
PARTNERS = _ours("partner", "Partners")
SCORE_LEMMAS = _ours("score-lemmas", "The score lemmas")

GLP23 = Paper(
    "GLP23",
    "GLP23",
    "S. Gupta, J. C. H. Lee and E. Price. High-dimensional Location Estimation via Norm "
    "Concentration for Subgamma Vectors. ICML 2023.",
)
DLSV23 = Paper(
    "DLSV23",
    "DLSV23",
    "T. Dang, J. C. H. Lee, M. Song and P. Valiant. Optimality in Mean Estimation: Beyond "
    "Worst-Case, Beyond Sub-Gaussian, and Beyond 1+α Moments. NeurIPS 2023.",
)
BLM13 = Paper(
    "BLM13",
    "Boucheron et al. 2013",
    "S. Boucheron, G. Lugosi and P. Massart. Concentration Inequalities: A Nonasymptotic Theory "
    "of Independence. Oxford University Press, 2013.",
)
BOUSQUET02 = Paper(
    "Bousquet02",
    "Bousquet 2002",
    "O. Bousquet. A Bennett concentration inequality and its application to suprema of empirical "
    "processes. Comptes Rendus Mathématique 334, 2002.",
)
CATONI12 = Paper(
    "Catoni12",
    "Catoni 2012",
    "O. Catoni. Challenging the empirical mean and empirical variance: a deviation study. "
    "Annales de l'IHP Probabilités et Statistiques 48, 2012. arXiv:1009.2048.",
)
HKZ12 = Paper(
    "HKZ12",
    "Hsu, Kakade and Zhang 2012",
    "D. Hsu, S. M. Kakade and T. Zhang. A tail inequality for quadratic forms of subgaussian "
    "random vectors. Electronic Communications in Probability 17, 2012.",
)
PINELIS94 = Paper(
    "Pinelis94",
    "Pinelis 1994",
    "I. Pinelis. Optimum bounds for the distributions of martingales in Banach spaces. Annals of "
    "Probability 22, 1994. arXiv:1208.2200.",
)
BENTKUS04 = Paper(
    "Bentkus04",
    "Bentkus 2004",
    "V. Bentkus. On Hoeffding's inequalities. Annals of Probability 32, 2004.",
)
TROPP15 = Paper(
    "Tropp15",
    "Tropp 2015",
    "J. A. Tropp. An Introduction to Matrix Concentration Inequalities. Foundations and Trends in "
    "Machine Learning 8, 2015. arXiv:1501.01571.",
)
VT26 = Paper(
    "VT26",
    "Vlassis and Thomas 2026",
    "N. Vlassis and P. S. Thomas. An Exact Distribution-Free Test for Means of Nonnegative Random "
    "Variables. Preprint, 2026, not peer reviewed; its theorem has been checked in Lean. "
    "arXiv:2607.08415.",
)
WR24 = Paper(
    "WR24",
    "Waudby-Smith and Ramdas 2024",
    "I. Waudby-Smith and A. Ramdas. Estimating means of bounded random variables by betting. "
    "Journal of the Royal Statistical Society B 86, 2024. arXiv:2010.09686.",
)
MR26 = Paper(
    "MR26",
    "Martinez-Taboada and Ramdas 2026",
    "D. Martinez-Taboada and A. Ramdas. Empirical Bernstein in smooth Banach spaces. 2026. "
    "arXiv:2409.06060.",
)
