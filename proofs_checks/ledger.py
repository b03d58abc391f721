"""Run claims, on several cores if there are many, and keep their rows."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

from boundkit.io import write_report
from boundkit.io.documents import Block, Displayed
from boundkit.numerics import Number, count
from boundkit.verdicts import Status

from .claims import Check, Row
from .loading import Target, claims_of, load
from .reports import document

MAX_JOBS = 256

# A worker takes about a second to start, which fewer claims than this do not repay.
_CLAIMS_PER_WORKER = 12


@dataclass(frozen=True, repr=False)
class Ledger(Displayed):
    """The rows of one audit, in the order of the papers."""

    rows: tuple[Row, ...]
    title: str = "Audit ledger"

    @property
    def unexpected(self) -> list[Row]:
        """The rows whose verdict is not the expected one."""
        return [row for row in self.rows if not row.as_expected]

    @property
    def counts(self) -> dict[Status, int]:
        """How many rows have each status that occurs."""
        return document.counts(self.rows)

    def only(self, *statuses: str) -> Self:
        """The rows that have one of these statuses."""
        return replace(self, rows=tuple(row for row in self.rows if row.status in statuses))

    def write(
        self, path: str | os.PathLike[str], *, stable: bool = False, force: bool = False
    ) -> None:
        """Write a report as .md, .tex or .html. `stable` leaves out what sampling decides."""
        write_report(document.of(self.rows, stable=stable), path, title=self.title, force=force)

    def document(self) -> list[Block]:
        return document.of(self.rows)

    def _brief(self) -> list[Block]:
        return [document.summary(self.rows)]


def audit(
    target: Target = None,
    *,
    items: Iterable[str] = (),
    jobs: Number | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> Ledger:
    """Check every claim that `load` finds. `jobs=1` keeps all the work in this process.

    >>> audit("DLSV23", items=["Lemma 24"]).counts
    {'proved': 2}
    """
    jobs = None if jobs is None else count(jobs, "jobs", most=MAX_JOBS)
    claims = load(target, items=items)
    # A user's Python runs in a worker, where it can end its process and spoil only its own row.
    apart = jobs != 1 and any(claim.source.lower().endswith(".py") for claim in claims)
    workers = min(jobs or _default_workers(len(claims)), len(claims))
    finished = (
        _in_workers(claims, workers) if apart or workers > 1 else enumerate(map(Check.run, claims))
    )
    rows: dict[int, Row] = {}
    for position, row in finished:
        rows[position] = row
        progress(len(rows) / len(claims))
    title = "Audit ledger" if target is None else f"Audit of {Path(target).resolve().name}"
    return Ledger(tuple(rows[position] for position in range(len(claims))), title)


def _default_workers(claims: int) -> int:
    if claims < 2 * _CLAIMS_PER_WORKER:
        return 1
    from joblib import cpu_count

    return min(int(cpu_count()), claims // _CLAIMS_PER_WORKER, 8)


def _in_workers(claims: Sequence[Check], workers: int) -> Iterator[tuple[int, Row]]:
    """Rows as they finish. Each worker has a pool of its own, so a death names its claim."""
    from concurrent.futures import FIRST_COMPLETED, Future, wait

    from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

    def new_pool() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, env={"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"})

    # Neighbouring claims share their instances, so the workers start far apart.
    waiting = list(range(len(claims)))
    pools = [new_pool() for _ in range(workers)]
    idle = list(range(workers))
    running: dict[Future[Row], tuple[int, int]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                worker = idle.pop()
                position = waiting.pop(worker * (len(waiting) - 1) // max(workers - 1, 1))
                claim = claims[position]
                running[pools[worker].submit(_run, claim.source, claim.index)] = worker, position
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, position = running.pop(future)
                heading = claims[position].heading
                try:
                    row = future.result()
                except BrokenProcessPool:
                    row = Row.failed(heading, "the check ended its process")
                    pools[worker] = new_pool()
                except Exception as error:
                    row = Row.failed(heading, f"a worker could not run the check: {error}")
                if row.heading != heading:
                    row = Row.failed(heading, "the file gave other claims when it was read again")
                idle.append(worker)
                yield position, row
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=bool(running))


_claims_in_worker = cache(claims_of)


def _run(source: str, index: int) -> Row:
    return _claims_in_worker(source)[index].run()
