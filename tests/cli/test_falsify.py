import re
import subprocess
import sys

import pytest

CLAIMS = """
import math
from types import SimpleNamespace
import boundkit as bk

def noise(rng):
    print("running")
    return abs(rng.normal(size=4).mean())

def mean(x):
    print("noise")
    return x.mean(axis=1)

def gaussian(law, n, delta):
    return float(law.std()) * math.sqrt(2 * math.log(2 / delta) / n)

def impatient(x, calls=[]):
    calls.append(1)
    if len(calls) > 12:
        raise KeyboardInterrupt
    return x.mean(axis=1)

wishful = bk.testing.Claim(mean, gaussian, laws="expon()", sizes=(10, 1e-6))
broken = bk.testing.Claim(lambda x: x.mean(axis=1) * math.nan, gaussian)

def wald(x, delta):
    radius = x.std() * math.sqrt(2 * math.log(2 / delta) / len(x))
    return SimpleNamespace(estimate=x.mean(), radius=radius)

plug_in = bk.testing.Claim(wald, batched=False, symmetric=True, laws="bernoulli(p=0.05)")
easy = bk.strategies.sizes(min_delta=0.01)
stopped = bk.testing.Claim(impatient, gaussian, laws="norm()", sizes=easy)
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "my_claims.py"
    path.write_text(CLAIMS)
    return path


def test_without_a_name_the_guarantees_are_listed(cli):
    assert {"median-of-means", "catoni", "norm", "locate"} <= set(
        cli("falsify", "--json").json["guarantees"]
    )


def test_a_shipped_guarantee_survives_and_a_fraction_of_it_does_not(cli):
    run = cli("falsify", "hoeffding", "--examples", 3, "--trials", 1e4, "--json")
    assert (run.status, run.json["status"], run.json["counterexample"]) == (0, "survived", None)
    assert run.json["closest"]["law"]
    case = ["--law", "norm()", "-n", 50, "--delta", 0.01, "--examples", 1]
    run = cli("falsify", "catoni", "--factor", 0.3, *case)
    assert run.status == 1
    assert "from estimators.guarantees.mean import" in run.out


def test_a_radius_from_the_sample_is_rejected_and_plotted(cli, file, tmp_path):
    figure = tmp_path / "tail.png"
    run = cli("falsify", f"{file}:plug_in", "-n", 20, "--delta", 0.01, "--json", "--plot", figure)
    found = run.json["counterexample"]
    assert (run.status, found["error"], figure.exists()) == (1, "error/radius", True)
    assert float(found["probability"]) == pytest.approx(0.95**20, rel=1e-3)


def test_a_users_claim_is_rejected_and_plotted(cli, file, tmp_path):
    plot = ["--plot", tmp_path / "tail.png"]
    run = cli("falsify", f"{file}:wishful", "--examples", 1, "--json", *plot)
    assert (run.status, run.json["status"]) == (1, "rejected")
    found = run.json["counterexample"]
    assert float(found["lower"]) >= float(found["delta"])
    assert "from my_claims import mean" in found["code"]
    assert (tmp_path / "tail.png").stat().st_size > 10**4


def test_a_functions_promise_is_rejected_with_its_run_or_confirmed(cli, file):
    run = cli("falsify", f"{file}:noise", "--radius", 2.2, "--delta", 1e-9, "--json")
    assert (run.status, run.json["status"], run.json["lost"]) == (1, "rejected", [])
    assert run.json["code"].startswith("noise(rng=bk.replay(")
    run = cli("falsify", f"{file}:noise", "--radius", 2.2, "--delta", 0.1)
    assert (run.status, run.out.split(":")[0]) == (0, "confirmed")


def test_detect_asks_for_power(cli, file):
    options = ("--radius", 50, "--delta", 1e-9, "--detect", 1e7, "--json")
    run = cli("falsify", f"{file}:noise", *options, "--trials", 10_000)
    assert (run.status, run.json["status"]) == (0, "survived")
    assert 1e5 < float(run.json["surely_detectable"]) <= 1e7
    assert cli("falsify", f"{file}:noise", *options, "--trials", 100).status == 3


def test_a_promise_may_be_in_a_module_and_import_from_the_current_folder(
    cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "guarded").mkdir()
    (tmp_path / "drawn.py").write_text("def draw(rng): return rng.normal(size=30).sum()")
    (tmp_path / "guarded/core.py").write_text("import drawn\nlate = lambda rng: drawn.draw(rng)")
    for name in ("guarded/core.py:late", "guarded/core.py::late", "guarded.core:late"):
        run = cli("falsify", name, "--radius", 0, "--delta", 0.01)
        assert (run.status, " late(rng=np.random" in run.out) == (1, True)
    run = cli("falsify", "guarded.core:late", "--radius", 25, "--delta", 1e-9, "--trials", 1e4)
    assert re.fullmatch(r'late\(rng=bk.replay\("[\w=-]+"\)\)', run.out.splitlines()[-1])
    assert "No module" in cli("falsify", "absent:late", "--radius", 0, "--delta", 0.1).refusal


def test_workers_find_the_modules_beside_a_file(tmp_path):
    (tmp_path / "lib.py").write_text("def draw(rng): return rng.random()")
    (tmp_path / "guard.py").write_text("import lib\ndef run(rng): return lib.draw(rng)")
    options = ["--radius", "2", "--delta", "0.02", "--workers", "2"]
    command = [sys.executable, "-m", "boundkit", "falsify", f"{tmp_path}/guard.py:run", *options]
    assert subprocess.run(command, capture_output=True, check=True).stdout.startswith(b"confirmed")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{}:noise"], "--radius and --delta"),
        (["{}:noise", "--radius", "1"], "--delta D"),
        (["catoni", "--radius", "1", "--delta", "0.1"], "FILE.py:FUNCTION"),
        (["{}:wishful", "--radius", "1", "--delta", "0.1"], "no function wishful"),
        (["{}:gaussian", "--radius", "1", "--delta", "0.1"], "run raised TypeError"),
        (["{}:noise", "--radius", "1", "--delta", "0.1", "-n", "5"], "do not go with"),
    ],
)
def test_a_bad_promise_gets_one_line(cli, file, arguments, message):
    assert message in cli("falsify", *(each.format(file) for each in arguments)).refusal


def test_ctrl_c_reports_what_is_known(cli, file):
    run = cli("falsify", f"{file}:stopped", "--examples", 50, "--json")
    assert (run.status, run.json["status"], run.json["interrupted"]) == (3, "undecided", True)
    assert run.json["coverage"]["cases"] > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{}:broken"], "returned NaN"),
        (["{}:missing"], "wishful, broken, plug_in, stopped"),
        (["{}"], "name one of the claims"),
        (["absent.py:claim"], "no Python file"),
        (["median"], "no guarantee"),
        (["catoni", "-n", "1e30"], "limit"),
        (["catoni", "-n", "1"], "applies to none"),
        (["catoni", "--delta", "1e-1000"], "delta >= 1e-300"),
        (["catoni", "--factor", "0"], "factor must be positive"),
        (["catoni", "--plot", "tail.doc"], "must end in"),
        (["norm", "--law", "norm()"], "proven (Sigma, C)"),
    ],
)
def test_bad_input_gets_one_line(cli, file, arguments, message):
    arguments = [each.format(file) for each in arguments]
    assert message in cli("falsify", *arguments, "--examples", 5).refusal
