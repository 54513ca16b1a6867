import json
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import slob
from slob import InputError
from slob.results.impact import banded


def impact(*arguments, **options):
    return slob.impact(*arguments, **{"seed": 1, "quiet": True, "threads": 1, **options})


@pytest.fixture(scope="module")
def run(series, tmp_path_factory):
    path = tmp_path_factory.mktemp("impact") / "run.h5"
    options = {"distance": "madwe", "particles": 100, "max_simulations": 500, "quiet": True}
    slob.calibrate(series, "svlob", seed=1, out=path, **options)
    return path


def test_a_runs_dx_is_refined_but_the_users_is_kept(run):
    options = {"share": 0.5, "bars": 5, "draws": 3}
    stored = slob.load(run).settings.fixed["dx"]
    assert impact(run, **options).summary()["refined"]
    assert impact(run, dx=stored, **options).orders[0]["dx"] == stored


def test_the_findings_name_the_prior_that_drives_the_band(run):
    result = impact(run, share=0.05, bars=5, draws=24, alpha=0, nu=0.5, mu=1)
    assert "the prior of D drives the band" in " ".join(result.findings())


def test_the_command_gives_the_same_bits_under_mpi(cli, same_result, run, tmp_path):
    for ranks in (0, 3):
        options = ["--share", "5%", "-0.5", "--bars", 5, "--draws", 8, "--seed", 1, "--json"]
        done = cli("impact", run, *options, "--out", tmp_path / f"{ranks}.h5", ranks=ranks)
    same_result(tmp_path / "0.h5", tmp_path / "3.h5")
    summary = json.loads(done.stdout)
    buy, sell = summary["orders"]
    assert 0 < buy["peak"]["q05"] < buy["peak"]["mean"] < buy["peak"]["q95"] and buy["size"] > 0
    assert sell["permanent"]["q05"] < sell["permanent"]["q95"] < 0 and sell["share"] == -0.5


def test_a_stopped_job_resumes_to_the_same_bits(command, same_result, tmp_path):
    stopped, whole = tmp_path / "stopped.h5", tmp_path / "whole.h5"
    options = ["--size", 1, "--bars", 5, "--draws", 40, "--seed", 1, "--threads", 1]
    with subprocess.Popen(command("impact", *options, "--out", stopped)) as job:
        while not stopped.exists() and job.poll() is None:
            time.sleep(0.005)
        job.send_signal(signal.SIGTERM)
    assert job.returncode == 75 and not slob.load(stopped).finished
    with pytest.raises(InputError, match="other amounts"):
        impact(size=2, bars=5, draws=40, out=stopped, resume=True)
    impact(size=1, bars=5, draws=40, out=stopped, resume=True)
    impact(size=1, bars=5, draws=40, out=whole)
    same_result(stopped, whole)


def test_the_option_volume_points_to_slob_cost(command):
    options = ["--size", 500, "--bars", 5, "--volume", "12,000"]
    done = subprocess.run(command("impact", *options), capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "slob cost DATA" in done.stderr


def test_only_files_of_the_first_release_have_costs_in_basis_points_and_money(tmp_path):
    impact("lob", size=1, bars=5, sigma=0, out=tmp_path / "new.h5")
    old = Path(__file__).parents[1] / "data/format-1/impact-volume.h5"
    for path, has_costs in (old, True), (tmp_path / "new.h5", False):
        (order,) = slob.load(path).orders
        page = slob.report(path, tmp_path / f"{path.stem}.html").read_text()
        shown = [words in page for words in ("cost in bp", "total cost", "Do not trade on")]
        assert [*shown, "cost_bp" in order, "total_cost" in order] == [has_costs] * 5
        assert order["square_root_law"] == order["rule_of_thumb"] and "rule of thumb" not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": None}, "Say what to trade"),
        ({"bars": None}, "give --bars"),
        ({"share": 0.1}, "not by both"),
        ({"bars": 2.5}, "whole number"),
        ({"size": np.nan}, "finite"),
        ({"size": 1e12}, "slob cost"),
        ({"size": -1, "side": "sell"}, "marked twice"),
        ({"side": "short"}, "Unknown side"),
        ({"volume": 1000}, "slob cost"),
        ({"after": -1}, "after must be"),
        ({"draws": 10**6}, "draws must be"),
        ({"schedule": [0, 0]}, "trades nothing"),
        ({"model": "arma"}, "no order book"),
        ({"model": "svlob", "D": -1}, "D must be above zero"),
        ({"model": "svlob", "nu": 0}, "nu must be above zero"),
        ({"model": "svlob", "mu": "steep"}, "mu must be a number"),
        ({"model": "svlob", "Nu": 1}, "Did you mean 'nu'"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        impact(**{"size": 1, "bars": 5, **options})


def test_a_band_of_rounding_error_is_printed_as_one_short_number():
    assert banded({"mean": 1.0, "q05": 1 - 1e-16, "q95": 1.0}) == "1"
