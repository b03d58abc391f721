"""Time every public function and command, and print the tables as Markdown.

Each module `bench_AREA.py` has `cases(scale)`, which yields a `Case` per job, and may have
`findings()`. At scale 10 it yields only the jobs that have a size, ten times as large.
"""

import argparse
import importlib
import pkgutil
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path

from .harness import Case, best_time, correct_digits, peak_bytes

HEADER = ("job", "time", "peak MB", "peer", "peer's time", "speed-up", "digits (peer)", "target")


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def measure(case: Case) -> tuple[list[str], bool]:
    """One row of the table, and whether the case met its targets."""
    ours, result = best_time(case.run)
    truth = case.truth() if case.truth else None
    digits = "" if truth is None else str(correct_digits(result, truth))
    peer_cells, targets = ["", "", ""], []
    if case.seconds:
        targets.append((duration(case.seconds), ours <= case.seconds))
    if case.run_peer:
        try:
            with warnings.catch_warnings(action="ignore"):
                theirs, peer_result = best_time(case.run_peer)
        except ImportError:
            peer_cells = [case.peer, "not installed", ""]
        else:
            peer_cells = [case.peer, duration(theirs), f"{theirs / ours:.3g}"]
            digits += "" if truth is None else f" ({correct_digits(peer_result, truth)})"
            if case.speedup:
                targets.append((f"speed-up {case.speedup:.2g}", theirs / ours >= case.speedup))
    megabytes = peak_bytes(case.run) / 1e6
    if case.megabytes:
        targets.append((f"{case.megabytes:.0f} MB", megabytes <= case.megabytes))
    target = ", ".join(text if met else f"**missed** {text}" for text, met in targets)
    row = [case.name, duration(ours), f"{megabytes:.1f}", *peer_cells, digits, target]
    return row, all(met for _, met in targets)


def print_table(header: Iterable[str], rows: Iterable[tuple[list[str], bool]]) -> bool:
    """Print each row as it is measured, and return whether all met their targets."""
    header, all_met = list(header), True
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for cells, met in rows:
        print(f"| {' | '.join(cells)} |", flush=True)
        all_met &= met
    return all_met


def main() -> int:
    modules = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    areas = [name.removeprefix("bench_") for name in modules if name.startswith("bench_")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"any of {', '.join(areas)}; default: all")
    parser.add_argument("--match", default="", help="time only the jobs whose name has this text")
    parser.add_argument("--quick", action="store_true", help="skip scale 10 and the studies")
    arguments = parser.parse_args()
    if unknown := set(arguments.areas) - set(areas):
        parser.error(f"there is no area {unknown.pop()}")
    all_met = True
    for area in arguments.areas or areas:
        module = importlib.import_module(f"{__package__}.bench_{area}")
        print(f"\n## {module.__doc__.splitlines()[0].rstrip('.')}")
        cases = (
            case for scale in ([1] if arguments.quick else [1, 10]) for case in module.cases(scale)
        )
        all_met &= print_table(HEADER, (measure(c) for c in cases if arguments.match in c.name))
        if hasattr(module, "findings") and not (arguments.quick or arguments.match):
            rows = (
                ([f.name, f.measured, f.target if f.met else f"**missed** {f.target}"], f.met)
                for f in module.findings()
            )
            all_met &= print_table(("study", "measured", "target"), rows)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
