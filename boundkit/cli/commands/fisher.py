"""`boundkit fisher`: the Fisher information of a law after Gaussian smoothing."""

from typing import Annotated, Any

import typer

from .. import options

_SHOWN_DIM = 8


def command(
    law: Annotated[
        str,
        typer.Argument(
            metavar="LAW",
            help="A text such as 'laplace()', a file of data, or a TOML or JSON model file.",
        ),
    ],
    r: Annotated[
        str,
        typer.Option(
            "-r", "--r", metavar="R", help="The standard deviation of the added noise; 0 for none."
        ),
    ],
    column: options.Column = None,
    rows: options.Rows = None,
    sheet: options.Sheet = None,
    decimal: options.DecimalMark = None,
    digits: options.Digits = options.DIGITS,
    plot: options.Plot = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Compute the Fisher information I_r of a law convolved with N(0, r^2)."""
    from ...arithmetic.inputs import digit_count, nonnegative
    from ...io.models import read_model
    from ...laws.multivariate.base import MultivariateLaw
    from ...laws.smoothing.fisher import fisher_curve, fisher_information
    from ...plots.canvas import check_target, save
    from ..output import print_json, print_note, print_table, progress

    radius, digits = nonnegative(r, "r"), digit_count(digits)
    check_target(plot, force=force)
    [reading] = options.per_file([law], rows, sheet, column=column, decimal=decimal)
    model = read_model(law, **reading)
    found = fisher_information(model.law, r=r, error=True, digits=digits)
    many = isinstance(model.law, MultivariateLaw)
    answer, lines, marks = _matrix(found, digits) if many else _number(found)
    if plot is not None:
        from ...plots.location import fisher_figure

        with progress("I_r against r") as report:
            curve = fisher_curve(model.law, r=radius, progress=report)
        save(fisher_figure(curve, name=model.name, r=float(radius), marks=marks), plot)
    if as_json:
        print_json({**answer, "law": model.name, "r": radius, "notes": model.notes})
        return
    print_table([("law", model.name), ("r", radius), *lines])
    if many:
        print()
        if len(found.matrix) <= _SHOWN_DIM:
            print_table(answer["fisher_information"])
        else:
            print_note("--json prints the whole matrix.")
    for note in model.notes:
        print()
        print_note(note)


Report = tuple[dict[str, Any], list[tuple[str, Any]], list[float]]


def _number(found: Any) -> Report:
    basis = "certified" if found.certified else "by quadrature, not certified"
    rows = [("Fisher information", f"{found}  ({basis})")]
    if 0 < float(found) < float("inf"):
        rows.append(
            ("1/sqrt(I_r)", f"{float(found) ** -0.5:.5g}  (sqrt(n) times the typical error)")
        )
    return {"fisher_information": found, "certified": found.certified}, rows, [float(found)]


def _matrix(found: Any, digits: int) -> Report:
    import numpy as np

    from ...value import Value

    def shown(x: float, size: float) -> Value:
        return Value.from_estimate(x, x and size * found.error, digits=digits)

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
        ("sqrt(Tr I_R^-1)", f"{answer['root_trace_inverse']}  (sqrt(n) times the typical error)"),
        ("eigenvalues of I_R", f"{shown(least, least)} to {shown(greatest, greatest)}"),
        ("method", f"{found.method}; relative error about {found.error:.1g}, not certified"),
    ]
    return answer, rows, [least, greatest]
