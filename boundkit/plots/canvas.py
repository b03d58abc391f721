"""What every figure shares: its size, its grid, and saving it. This loads matplotlib."""

import io
from pathlib import Path

from ..errors import InputError
from ..io.writing import MARK, check_writable, write_bytes

try:
    from matplotlib.axes import Axes as Axes
    from matplotlib.figure import Figure as Figure
except ImportError:
    raise InputError("a plot needs matplotlib: run `pip install matplotlib`") from None

_FORMATS = (".png", ".pdf", ".svg")


def new_figure(panels: int = 1) -> tuple[Figure, list[Axes]]:
    """A figure and its axes, side by side. It needs no screen and leaves pyplot alone."""
    figure = Figure(figsize=(1.4 + 5.2 * panels, 4.2), layout="constrained")
    axes = list(figure.subplots(1, panels, squeeze=False)[0])
    for panel in axes:
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def with_legends(figure: Figure, ncols: int = 3) -> Figure:
    """Put each panel's legend under it, where it hides nothing."""
    figure.set_figheight(figure.get_figheight() + 0.6)
    for axes in figure.axes:
        if axes.get_legend_handles_labels()[0]:
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=ncols, frameon=False)
    return figure


def literal(text: str) -> str:
    """A user's text as a label, so that matplotlib does not read it as a formula."""
    return text.replace("$", r"\$")


def check_target(path: Path, *, force: bool = False) -> None:
    """Refuse a file that `save` should not write, before the work is done."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"the plot file must end in {', '.join(_FORMATS)}, not {path.name!r}")
    check_writable(path, force=force)


def save(figure: Figure, path: Path) -> None:
    """Write a figure, with boundkit's mark, in the format that its file name gives."""
    kind, drawn = path.suffix.lower()[1:], io.BytesIO()
    metadata = {"Software" if kind == "png" else "Creator": MARK}
    figure.savefig(drawn, format=kind, dpi=150, metadata=metadata)
    write_bytes(path, drawn.getvalue())
