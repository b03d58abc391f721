import os
from functools import cache

import pytest

import boundkit as bk

SIMULATED = {"n": 50, "radius": 0.28, "delta": 0.05, "trials": 2 * 10**6}
RARE = {"n": 10, "radius": 2, "delta": 1e-10, "trials": 10**6}


def check(claim, **options):
    # A lambda travels by value, so the workers need not import this file.
    return bk.check_tail(lambda x: abs(x.mean(axis=1)), "norm()", **claim, **options)


def promises(**options):
    """One is rejected by splitting. The other's first miss comes from a worker's plain runs."""
    rare = {"radius": 0.9, "delta": 1e-9, "trials": 10_000}
    common = {"radius": 0.35, "delta": 1e-3, "trials": 5000, "method": "simulation"}
    return [
        bk.check_promise(
            lambda rng: rng.normal(size=rng.poisson(30) + 1).mean(), **claim, **options
        )
        for claim in (rare, common)
    ]


promises_of_one = cache(promises)


def search(**options):
    return bk.falsify(
        lambda x: x.mean(axis=1),
        lambda law, n, delta: 0.99 * float(law.std()) / (n * delta) ** 0.5,
        laws=bk.strategies.discrete(),
        symmetric=True,
        examples=20,
        **options,
    )


@pytest.mark.parametrize("claim", [SIMULATED, RARE])
def test_two_workers_give_the_verdict_of_one(claim):
    assert check(claim, workers=2) == check(claim)


def test_two_workers_give_the_search_of_one():
    assert search(workers=2) == search()


def test_two_workers_give_the_verdict_and_the_miss_of_one_for_a_program():
    verdicts = promises_of_one()
    assert [(v.status, v.method) for v in verdicts] == [
        ("rejected", "splitting"),
        ("rejected", "simulation"),
    ]
    assert promises(workers=2) == verdicts


def test_an_error_in_a_worker_is_reported():
    here = os.getpid()
    with pytest.raises(bk.InputError, match="raised ZeroDivisionError"):
        bk.check_tail(
            lambda x: x[:, 0] * (1 / (os.getpid() == here)),
            "norm()",
            **SIMULATED,
            method="simulation",
            workers=2,
        )


def test_a_dask_cluster_gives_the_same_verdict_even_if_a_worker_dies():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=50,
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        assert check(RARE, scheduler=cluster.scheduler_address) == check(RARE)
        assert promises(scheduler=client) == promises_of_one()
        victim = next(iter(client.run(os.getpid).values()))
        ended = []

        def end_a_worker(done):
            if done > 0.1 and not ended:
                os.kill(victim, 9)
                ended.append(done)

        whole = {**SIMULATED, "trials": 10**6, "stop_early": False}
        assert check(whole, scheduler=client, progress=end_a_worker) == check(whole)
        assert ended[0] < 0.5
        assert victim not in client.run(os.getpid, on_error="ignore").values()


def test_workers_and_a_scheduler_exclude_each_other():
    with pytest.raises(bk.InputError, match="not both"):
        check(SIMULATED, workers=2, scheduler=object())
