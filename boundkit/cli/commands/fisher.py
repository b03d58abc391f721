"""`boundkit fisher`: the Fisher information of a law after Gaussian smoothing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import boundkit as bk

from ...io.documents.blocks import Block, Tabular
from .. import options
from ..options import argument, option
from ..output import paragraphs, print_json, progress, show

if TYPE_CHECKING:
    from ...laws.multivariate.smoothed import FisherMatrix

_SHOWN_DIM = 8
_TYPICAL = "sqrt(n) times the typical error"
_TOO_LARGE = "--json prints the whole matrix."


def command(
    *,
    law: str = argument(
        "LAW", "A text such as 'laplace()', a file of data, or a TOML or JSON model file."
    ),
    r: str = option("-r --r", "R", "The standard deviation of the added noise; 0 for none.", ...),
    reading: options.ColumnOptions,
    digits: int = options.DIGITS,
    drawing: options.PlotOptions,
    as_json: bool = options.JSON,
) -> None:
    """Compute the Fisher information I_r of a law convolved with N(0, r^2)."""
    from ...laws.smoothing.fisher import fisher_curve
    from ...numerics.inputs import decimal_text, digit_count, nonnegative

    radius, digits = nonnegative(r, "r"), digit_count(digits)
    model = bk.io.read_model(law, **reading.per_file(law)[0])
    found = bk.fisher_information(model.law, r=radius, error=True, digits=digits)
    many = isinstance(model.law, bk.MultivariateLaw)
    answer, lines, marks = _matrix(found, digits) if many else _number(found)
    if drawing.plot:
        from ...plots.fisher import fisher_figure

        with progress("I_r against r") as report:
            curve = fisher_curve(model.law, r=radius, progress=report)
        drawing.save(fisher_figure(curve, name=model.name, r=float(radius), marks=marks))
    if as_json:
        print_json({**answer, "law": model.name, "r": radius, "notes": model.notes})
        return
    blocks: list[Block] = [Tabular([("law", model.name), ("r", decimal_text(radius, 12)), *lines])]
    if many:
        matrix = answer["fisher_information"]
        blocks += ["", Tabular(matrix) if len(matrix) <= _SHOWN_DIM else _TOO_LARGE]
    show(*blocks, *paragraphs(model.notes))


Report = tuple[dict[str, Any], list[tuple[str, str]], list[float]]


def _number(found: bk.Value) -> Report:
    basis = "certified" if found.certified else "by quadrature, not certified"
    basis = "the law has an atom, or its density jumps" if found == float("inf") else basis
    rows = [("Fisher information", f"{found}  ({basis})")]
    if 0 < float(found) < float("inf"):
        rows.append(("1/sqrt(I_r)", f"{float(found) ** -0.5:.5g}  ({_TYPICAL})"))
    return {"fisher_information": found, "certified": found.certified}, rows, [float(found)]


def _matrix(found: FisherMatrix, digits: int) -> Report:
    import numpy as np

    def shown(x: float, size: float) -> bk.Value:
        seen = abs(x) > size * found.error  # anything less is shown as 0
        return bk.Value.from_estimate(x if seen else 0, seen * size * found.error, digits=digits)

    sizes = np.sqrt(found.matrix.diagonal())
    least, greatest = found.extremes
    root = found.root_trace_inverse
    answer = {
        "fisher_information": [
            [shown(x, a * b).text() for x, b in zip(row, sizes.tolist(), strict=True)]
            for row, a in zip(found.matrix.tolist(), sizes.tolist(), strict=True)
        ],
        "root_trace_inverse": shown(root, root / 2),
        "relative_error": f"{found.error:.1e}",
        "method": found.method,
        "certified": False,
    }
    rows = [
        ("sqrt(Tr I_R^-1)", f"{answer['root_trace_inverse']}  ({_TYPICAL})"),
        ("eigenvalues of I_R", f"{shown(least, least)} to {shown(greatest, greatest)}"),
        ("method", f"{found.method}; relative error about {found.error:.1g}, not certified"),
    ]
    return answer, rows, [least, greatest]
