"""Tasks that run through joblib and come back in order, so that no result depends on where."""

import itertools
import os
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from ..errors import InputError, quoted
from ..numerics.inputs import Number, count

A = TypeVar("A")
T = TypeVar("T")

MAX_WORKERS = 1024
_CONNECT_SECONDS = 5


def _guarded(task: Callable[[A], T], argument: A) -> T | Exception:
    """Return an exception as a value: one from a task past the stopping point must not count."""
    try:
        return task(argument)
    except Exception as error:
        return error


@dataclass(frozen=True)
class Workers:
    """Where tasks run: in this process, in `jobs` others, or on a Dask client's cluster."""

    jobs: int = 1
    client: Any = None

    def map(self, task: Callable[[A], T], arguments: Iterable[A]) -> closing[Generator[T]]:
        """A context that gives the results in order. The arguments may be endless."""
        if self.jobs == 1 and self.client is None:
            return closing(task(argument) for argument in arguments)
        return closing(self._parallel(task, arguments))

    def _parallel(self, task: Callable[[A], T], arguments: Iterable[A]) -> Generator[T]:
        from joblib import Parallel, delayed, parallel_config

        # As an argument, joblib would scatter the task to one Dask worker, and lose it with that.
        wanted, guarded = True, delayed(partial(_guarded, task))
        feed = (guarded(a) for a in itertools.takewhile(lambda _: wanted, arguments))
        backend = {"backend": "dask", "client": self.client} if self.client else {"backend": "loky"}
        results: Iterable[T | Exception] = ()
        try:
            with parallel_config(**backend):
                jobs = -1 if self.client else self.jobs
                results = Parallel(jobs, return_as="generator", batch_size=1)(feed)
            for result in results:
                if isinstance(result, Exception):
                    raise result
                yield result
        except BrokenExecutor:
            raise InputError("a worker process died; run with one worker to see why") from None
        except pickle.PicklingError:
            raise InputError("the functions cannot be pickled, so use one worker") from None
        finally:
            # Abandoning the generator would make joblib end its workers, which are slow to start.
            wanted = False
            with suppress(Exception):
                for _ in results:
                    pass


@contextmanager
def hire(workers: Number, scheduler: object) -> Iterator[Workers]:
    """Read the arguments `workers` and `scheduler`, which is an address or a Dask client."""
    jobs = count(workers, "workers", most=MAX_WORKERS)
    if scheduler is None:
        # More processes than this only cost memory.
        yield Workers(min(jobs, 2 * (os.cpu_count() or 1)))
        return
    if jobs != 1:
        raise InputError("give workers or a scheduler, not both: a cluster uses all of its workers")
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: run `pip install distributed`") from None
    if not isinstance(scheduler, Client | str) or not str(scheduler).strip():
        raise InputError(f"scheduler must be an address or a Dask client, not {quoted(scheduler)}")
    connect = partial(Client, timeout=_CONNECT_SECONDS, set_as_default=False)
    try:  # A client that the user opened stays open.
        connection = connect(scheduler) if isinstance(scheduler, str) else nullcontext(scheduler)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler at {quoted(scheduler)}: {quoted(error)}") from None
    with connection as client:
        try:
            client.wait_for_workers(1, timeout=2 * _CONNECT_SECONDS)
        except TimeoutError:
            raise InputError("the Dask cluster has no workers") from None
        yield Workers(client=client)
