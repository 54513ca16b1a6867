import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import slob
from slob.models.arma import Arma
from slob.results.hdf5 import read_tree

QUICK = {"distance": "madwe", "particles": 50, "max_simulations": 1500, "threads": 1}


class Restless(Arma):
    """Does something on each batch: by default, asks its own job to stop."""

    def __init__(self, act=lambda: signal.raise_signal(signal.SIGUSR1)):
        self.act = act

    def simulate(self, values, seed, paths):
        if len(paths) > 1:
            self.act()
        return super().simulate(values, seed, paths)


@pytest.fixture(autouse=True)
def _survive_stray_signals():
    before = signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    yield
    signal.signal(signal.SIGUSR1, before)


@pytest.fixture(scope="module")
def prices():
    return slob.simulate("arma", T=100, seed=1).prices[0]


@pytest.fixture
def stopped(prices, tmp_path):
    with pytest.raises(slob.Interrupted, match="SIGUSR1 after 50 of 1,500"):
        slob.calibrate(prices, Restless(), out=tmp_path / "run.h5", seed=1, **QUICK)
    return tmp_path / "run.h5"


def calibrating(**options):
    return lambda prices, **job: slob.calibrate(prices, **QUICK | options | job)


def checking(**options):
    return lambda _, **job: slob.check(particles=40, T=100, **options, **job)


JOBS = {
    "pmc, madwe": calibrating(),
    "pmc, bbwm": calibrating(distance="bbwm", max_simulations=800),
    "pmc, learned": calibrating(distance="learned", max_simulations=1000),
    "rejection": calibrating(method="rejection", max_simulations=600),
    "nelder-mead": calibrating(method="nelder-mead", starts=3, max_simulations=1200),
    "simulate": lambda _, **job: slob.simulate(sigma=np.linspace(0.01, 0.1, 300), T=20, **job),
    "surface": lambda prices, **job: slob.surface(
        prices, ["phi", "sigma"], distance="bbwm", points=15, **job
    ),
    "check": checking(distance="madwe", trials=4, max_simulations=700),
    "check, full": checking(distance="madwe", trials=3, max_simulations=300, full=True),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_job_stopped_after_every_batch_ends_as_an_unbroken_one(
    name, prices, count_stops, same_result, tmp_path
):
    out = tmp_path / "broken.h5"

    def look():
        assert slob.load(out).summary()["progress"]

    stops = count_stops(
        lambda: JOBS[name](prices, model=Restless(), out=out, resume=True, threads=1), look
    )
    assert 3 <= stops < 100
    seed = slob.load(out).seed  # drawn by the first attempt, and adopted by the rest
    JOBS[name](prices, model="arma", out=tmp_path / "whole.h5", seed=seed, threads=2)
    same_result(out, tmp_path / "whole.h5")
    assert {path.name for path in tmp_path.iterdir()} == {"broken.h5", "whole.h5"}


@pytest.mark.parametrize("name", ["pmc, madwe", "simulate", "surface", "check"])
def test_resuming_finished_work_does_nothing(name, prices, tmp_path):
    out = tmp_path / "run.h5"
    first = JOBS[name](prices, model="arma", out=out).summary()
    before = out.read_bytes()
    again = JOBS[name](prices, model=Restless(pytest.fail), out=out, resume=True)
    np.testing.assert_equal(again.summary(), first)
    assert out.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 2}, "seed was 1 there, and is 2 here"),
        ({"particles": 60}, "particles was 50 there, and is 60 here"),
        ({"max_simulations": 1000}, "max_simulations was 1500 there, and is 1000 here"),
        ({"distance": "bbwm"}, "distance was madwe there, and is bbwm here"),
        ({"priors": {"phi": "0.1:0.5"}}, "priors phi was"),
        ({"theta": 0.2}, "theta was unset there, and is 0.2 here"),
        ({"data": slob.simulate("arma", T=100, seed=2).prices[0]}, "other data prices"),
        ({"resume": False}, "holds an unfinished run"),
    ],
)
def test_another_job_is_refused_by_name_and_the_checkpoint_stays(prices, stopped, change, named):
    before = stopped.read_bytes()
    with pytest.raises(slob.InputError, match=named):
        slob.calibrate(
            **{"data": prices, "resume": True, **QUICK} | change, model="arma", out=stopped
        )
    assert stopped.read_bytes() == before


def test_another_command_is_refused(stopped):
    with pytest.raises(slob.InputError, match="command was calibrate there, and is simulate here"):
        slob.simulate("arma", out=stopped, resume=True)


@pytest.mark.parametrize("name", ["pmc, madwe", "rejection", "nelder-mead"])
def test_a_larger_budget_extends_a_finished_run(name, prices, tmp_path):
    job = {"model": "arma", "out": tmp_path / "run.h5"}
    first = JOBS[name](prices, seed=1, **job)
    longer = JOBS[name](prices, max_simulations=6000, resume=True, **job)
    assert first.summary()["simulations"] < longer.summary()["simulations"] <= 6000
    assert slob.load(job["out"]).settings.max_simulations == 6000
    if name == "pmc, madwe":
        assert len(longer.generations) > len(first.generations)
        np.testing.assert_equal(*([*map(vars, run.generations[:2])] for run in (longer, first)))
    else:
        before, after = (run.generations[0].distances.mean() for run in (first, longer))
        assert after < before


def test_a_slower_processor_goes_on_and_says_so(prices, stopped, monkeypatch, capsys):
    if read_tree(stopped)["instruction_set"] == "portable":
        pytest.skip("this processor has only one instruction set")
    monkeypatch.setenv("SLOB_INSTRUCTION_SET", "portable")
    assert slob.calibrate(prices, "arma", out=stopped, resume=True, **QUICK).finished
    assert "not the same bit for bit" in capsys.readouterr().err


def test_a_faster_processor_keeps_to_the_checkpoints(prices, same_result, tmp_path, monkeypatch):
    job = {"seed": 1, "resume": True, **QUICK}
    with monkeypatch.context() as slow:
        slow.setenv("SLOB_INSTRUCTION_SET", "portable")
        slob.calibrate(prices, "arma", out=tmp_path / "whole.h5", **job)
        with pytest.raises(slob.Interrupted):
            slob.calibrate(prices, Restless(), out=tmp_path / "run.h5", **job)
    slob.calibrate(prices, "arma", out=tmp_path / "run.h5", **job)
    same_result(tmp_path / "run.h5", tmp_path / "whole.h5")


def test_a_job_stops_before_its_time_limit(prices, tmp_path, monkeypatch):
    end = time.time() + 2
    monkeypatch.setenv("SLURM_JOB_END_TIME", str(end))
    slow = Restless(lambda: time.sleep(max(end - 0.4 - time.time(), 0)))
    with pytest.raises(slob.Interrupted, match="time limit"):
        slob.calibrate(prices, slow, out=tmp_path / "run.h5", **QUICK)
    monkeypatch.setenv("SLURM_JOB_END_TIME", str(end - 60))  # stale
    assert slob.calibrate(prices, "arma", out=tmp_path / "run.h5", resume=True, **QUICK).finished


@pytest.mark.parametrize("name", ["pmc, madwe", "simulate"])
@pytest.mark.parametrize("how", ["resume", "force"])
def test_of_two_jobs_with_one_output_the_later_wins(name, how, prices, same_result, tmp_path):
    job = {"seed": 1, "threads": 1, "out": tmp_path / "run.h5"}
    later = [lambda: JOBS[name](prices, model="arma", **job, **{how: True})]
    with pytest.raises(slob.InputError, match="Another job has taken over"):
        JOBS[name](prices, model=Restless(lambda: later and later.pop()()), **job)
    JOBS[name](prices, model="arma", **job | {"out": tmp_path / "whole.h5"})
    same_result(job["out"], tmp_path / "whole.h5")
    assert len(list(tmp_path.iterdir())) == 2


def test_a_job_that_is_slow_to_start_spares_work_finished_meanwhile(prices, tmp_path):
    class Late(Arma):
        def settings_for(self, data):
            slob.calibrate(prices, "arma", out=tmp_path / "run.h5", seed=1, **QUICK)
            return super().settings_for(data)

    with pytest.raises(slob.InputError, match="Another job has taken over"):
        slob.calibrate(prices, Late(), out=tmp_path / "run.h5", seed=2, **QUICK)
    assert (slob.load(tmp_path / "run.h5").seed, slob.load(tmp_path / "run.h5").finished) == (
        1,
        True,
    )


def test_simulate_starts_again_if_its_hidden_file_is_gone(same_result, tmp_path):
    job = {"seed": 1, "threads": 1, "resume": True}
    with pytest.raises(slob.Interrupted):
        JOBS["simulate"](None, model=Restless(), out=tmp_path / "moved.h5", **job)
    shutil.copy(tmp_path / "moved.h5", tmp_path / "run.h5")
    for name in ("run.h5", "whole.h5"):
        JOBS["simulate"](None, model="arma", out=tmp_path / name, **job)
    same_result(tmp_path / "run.h5", tmp_path / "whole.h5")


def test_signals_save_and_stop_the_command(
    start, command, cli, walk, unbroken_walk, until, has_progress, same_result, tmp_path
):
    statuses = {signal.SIGUSR1: 75, signal.SIGTERM: 75, signal.SIGINT: 130}
    outs = {number: tmp_path / f"{number.name}.h5" for number in statuses}
    jobs = {
        number: start(command("calibrate", *walk, "--out", out), WALK_SECONDS=1)
        for number, out in outs.items()
    }
    until(lambda: all(map(has_progress, outs.values())))
    shown = json.loads(cli("show", outs[signal.SIGINT], "--json").stdout)
    assert not shown["finished"]
    assert "of 51,200 simulations" in shown["progress"]
    for number, job in jobs.items():
        job.send_signal(number)
    for number, job in jobs.items():
        said = job.communicate(timeout=120)[1]
        assert job.returncode == statuses[number], said
        assert said.splitlines()[-1].startswith(f"Stopped by {number.name} after")
        assert "Traceback" not in said
    assert "Not finished" in cli("show", outs[signal.SIGINT]).stdout
    cli("calibrate", *walk, "--out", outs[signal.SIGINT], "--resume")
    same_result(outs[signal.SIGINT], unbroken_walk)


FILLING = """
import os, sys, slob
from functools import partial
from slob.models.arma import Arma

class Filling(Arma):
    def simulate(self, values, seed, paths):
        if paths[0] > 0 and not os.path.exists("ballast"):
            os.system("cat /dev/zero >ballast 2>/dev/null")
        return super().simulate(values, seed, paths)

prices = slob.simulate("arma", T=100, seed=1).prices[0]
jobs = {
    "run.h5": partial(slob.calibrate, prices, distance="madwe", particles=50),
    "paths.h5": partial(slob.simulate, paths=300, T=100),
}
for name, job in jobs.items():
    try:
        job(Filling(), seed=1, threads=1, out=name)
    except slob.InputError as error:
        print(error)
    print(slob.load(name).finished)
    os.remove("ballast")
    job("arma", out=name, resume=True)
    job("arma", seed=1, out=f"{sys.argv[1]}/whole-{name}")
os.system(f"cp -a . {sys.argv[1]}/copy")
"""


def test_a_full_disk_is_named_and_leaves_the_checkpoint_whole(needs_root, same_result, tmp_path):
    needs_root("mount")
    (tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=8m tmpfs disk && cd disk && exec "$@"'
    words = ["unshare", "-m", "sh", "-c", script, "sh", sys.executable, "-c", FILLING, tmp_path]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("No space left on device") == done.stdout.count("False\n") == 2
    assert "Exception ignored" not in done.stderr
    assert {path.name for path in (tmp_path / "copy").iterdir()} == {"paths.h5", "run.h5"}
    for name in ("paths.h5", "run.h5"):
        same_result(tmp_path / "copy" / name, tmp_path / f"whole-{name}")


def test_sigkill_at_random_moments_changes_nothing(launcher):
    script = Path(__file__).parents[2] / "scripts" / "kill_and_resume.py"
    options = [
        "--kills",
        "3",
        "--max-simulations",
        "20000",
        "--distance",
        "bbwm",
        "--mpirun",
        " ".join(launcher(1)[:-2]),
    ]
    done = subprocess.run([sys.executable, script, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "After 3 kills" in done.stdout
