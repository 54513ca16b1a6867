"""Calibrations and checks by tempering, as a user runs them."""

import json
import signal
import sys

import numpy as np
import pytest
from scipy import stats
from statsmodels.tsa.arima.model import ARIMA

import slob
from slob.cli.main import run as main
from slob.figures import posterior
from slob.models.arma import Arma
from slob.reporting.blocks import blocks_of, comparison_table

QUICK = {"method": "tempering", "particles": 100, "seed": 1, "quiet": True}
WALK = """
import numpy as np
import slob
from density import density

@slob.model(log_likelihood=density, sigma=slob.LogUniform(1e-3, 1))
def walk(rng, T, sigma):
    return np.exp((sigma[:, None] * rng.standard_normal((len(sigma), T + 1))).cumsum(axis=1))
"""
DENSITY = """
import numpy as np

def density(returns, sigma, T):
    return -returns @ returns / sigma**2 / 2 - T * np.log(sigma * np.sqrt(2 * np.pi))
"""


class Restless(Arma):
    """Asks its own job to stop whenever it is used."""

    def log_likelihood(self, values, returns):
        signal.raise_signal(signal.SIGUSR1)
        return super().log_likelihood(values, returns)


@pytest.fixture(scope="module")
def prices():
    return slob.simulate("arma", T=100, seed=1).prices[0]


def walk_with(density):
    @slob.model(log_likelihood=density, sigma=(0.001, 0.1))
    def walk(rng, T, sigma):
        return np.exp((sigma[:, None] * rng.standard_normal((len(sigma), T + 1))).cumsum(axis=1))

    return walk


def normal(returns, sigma):
    return stats.norm.logpdf(returns, scale=sigma[:, None]).sum(axis=1)


def test_arma_has_the_estimates_and_errors_of_statsmodels():
    prices = slob.simulate("arma", seed=1).prices[0]
    run = slob.calibrate(prices, "arma", method="tempering", seed=1, quiet=True)
    fit = ARIMA(100 * np.diff(np.log(prices)), order=(1, 0, 1), trend="n").fit(cov_type="oim")
    found = [run.values["phi"], run.values["theta"], (100 * run.values["sigma"]) ** 2]
    for values, best, error in zip(found, fit.params, fit.bse, strict=True):
        assert values @ run.weights == pytest.approx(best, abs=0.25 * error)
        assert np.cov(values, aweights=run.weights) ** 0.5 == pytest.approx(error, rel=0.1)


def test_a_run_shows_its_evidence_and_no_distance(prices, tmp_path):
    made = slob.calibrate(prices, "arma", out=tmp_path / "run.h5", **QUICK)
    run = slob.load(tmp_path / "run.h5")
    summary = json.loads(json.dumps(run.summary()))
    assert summary == json.loads(json.dumps(made.summary()))
    assert (summary["distance"], summary["adjusted"], summary["settled"]) == (None, False, True)
    assert 0 < summary["log_evidence_error"] < 0.1
    assert f"The log evidence is {summary['log_evidence']:.2f} ±" in next(blocks_of(run))
    assert "log evidence" in comparison_table([run], ["run.h5"]).headings
    assert [run.generations[n].temperature for n in (0, -1)] == [0, 1]
    assert list(run.particles(1)) == ["phi", "theta", "sigma", "weight"]
    assert len(posterior.progress(run).panels) == 2


def test_a_users_likelihood_is_used_unless_a_distance_is_named(prices):
    run = slob.calibrate(prices, walk_with(normal), particles=100, seed=1, quiet=True)
    grid = np.linspace(0.001, 0.1, 2000)
    exact = np.log(np.exp(normal(np.diff(np.log(prices)), grid)).mean())
    assert run.log_evidence == pytest.approx(exact, abs=4 * run.log_evidence_error)
    tiny = {"particles": 20, "max_simulations": 256, "quiet": True}
    assert slob.calibrate(prices, walk_with(normal), distance="madwe", **tiny).log_evidence is None
    assert slob.calibrate(prices, "arma", **tiny | {"max_simulations": 1000}).distance == "learned"


@pytest.mark.parametrize(
    ("density", "message"),
    [
        (3, "must be a Python function, not 3"),
        (lambda sigma: sigma, "must take the argument returns"),
        (lambda returns, sigmas: sigmas, "Did you mean 'sigma'"),
        (lambda returns: returns, r"shape \(100,\)\. It must return one number for each set"),
    ],
)
def test_a_faulty_likelihood_is_explained(prices, density, message):
    with pytest.raises(slob.InputError, match=message):
        slob.calibrate(prices, walk_with(density), **QUICK)


@pytest.mark.parametrize(
    "option",
    ["distance", "replicates", "adjust", "quantile", "threshold", "generations", "starts"],
)
def test_options_of_abc_are_refused_with_the_reason(prices, option):
    with pytest.raises(slob.InputError, match=f"--{option} means nothing to the .*, because it"):
        slob.calibrate(prices, "arma", **QUICK, **{option: 0})


@pytest.mark.parametrize("model", ["lob", None])
def test_a_model_without_a_likelihood_is_refused(prices, model):
    with pytest.raises(slob.InputError, match=r"needs an exact likelihood, and s?v?lob has none"):
        slob.calibrate(prices, model, **QUICK)


def test_a_spent_budget_is_no_posterior_and_a_larger_one_goes_on(prices, same_result, tmp_path):
    out, options = tmp_path / "run.h5", QUICK | {"particles": 300}
    whole = slob.calibrate(prices, "arma", out=tmp_path / "whole.h5", **options)
    with pytest.raises(slob.InputError, match=r"ran out at a temperature of 0\.0.*add --resume"):
        slob.calibrate(prices, "arma", out=out, max_simulations=700, **options)
    assert not isinstance(slob.load(out), slob.Run)
    with pytest.raises(slob.InputError, match="method was tempering there, and is pmc here"):
        slob.calibrate(prices, "arma", out=out, resume=True)

    nearly = whole.simulations - whole.generations[-1].simulations // 2
    short = slob.calibrate(prices, "arma", out=out, resume=True, max_simulations=nearly, **options)
    assert not short.settled
    assert short.findings()[0].startswith("The budget ran out when the particles were worth")
    slob.calibrate(prices, "arma", out=out, resume=True, **options)
    same_result(out, tmp_path / "whole.h5")


JOBS = {
    "calibrate": lambda prices, **job: slob.calibrate(prices, **QUICK, **job),
    "check": lambda _, **job: slob.check(T=50, trials=3, theta=0, **QUICK, **job),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_job_stopped_after_every_batch_ends_as_an_unbroken_one(
    name, prices, count_stops, same_result, tmp_path
):
    out = tmp_path / "broken.h5"
    stops = count_stops(
        lambda: JOBS[name](prices, model=Restless(), out=out, resume=True, threads=1)
    )
    assert 2 <= stops < 100
    JOBS[name](prices, model="arma", out=tmp_path / "whole.h5", threads=2)
    same_result(out, tmp_path / "whole.h5")


def test_a_check_takes_the_runs_method_and_finds_a_false_likelihood(prices):
    run = slob.calibrate(prices, "arma", theta=0, phi=0, **QUICK)
    honest = slob.check(run, trials=30, particles=50, seed=1, quiet=True)
    assert (honest.summary()["method"], honest.distance) == ("tempering", None)
    truths = slob.Uniform(0.005, 0.1).cdf(honest.trials["sigma"].truth)
    assert sorted(np.floor(30 * truths)) == list(range(30))
    assert honest.parameters["sigma"]["verdict"] == "calibrated"
    sure = walk_with(lambda returns, sigma: 20 * normal(returns, sigma))
    false = slob.check(model=sure, T=50, trials=20, particles=50, seed=1, quiet=True)
    assert false.parameters["sigma"]["verdict"] == "too narrow"
    assert "check the likelihood" in false.findings()[0]


def test_a_check_counts_the_trials_that_reach_no_posterior():
    options = QUICK | {"model": "arma", "T": 200, "trials": 8, "theta": 0, "phi": 0}
    with pytest.raises(slob.InputError, match="No trial reached a temperature of 1"):
        slob.check(max_simulations=128, **options)
    some = slob.check(max_simulations=400, **options)
    assert 0 < some.failed_trials == 8 - some.trial_count
    assert "the budget ran out" in some.findings()[-1]


def test_a_check_of_flob_replays_the_start_of_the_runs_flow(flob_run):
    result = slob.check(flob_run, T=60, trials=2, seed=1, quiet=True)
    assert (result.settings.method, result.settings.fixed["T"]) == ("tempering", 60)
    sigma = result.trials["sigma"]
    np.testing.assert_allclose(sigma.mean, sigma.truth, rtol=0.5)
    assert np.all(sigma.q95 < 3 * sigma.q05)  # the prior's ends are ten times apart


@pytest.mark.mpi
def test_ranks_give_the_same_bits_and_an_edited_likelihood_is_noticed(
    cli, same_result, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "model.py").write_text(WALK)
    (tmp_path / "density.py").write_text(DENSITY)
    slob.simulate("arma", T=60, seed=1, out="path.h5", quiet=True)
    shared = ["--model", "model.py:walk", "--seed", "1"]
    calibrate = ["calibrate", "path.h5", *shared]
    for words in (calibrate, ["check", "calibrate.h5", *shared, "--trials", "5"]):
        assert main([*words, "--out", f"{words[0]}.h5"]) == 0
        cli(*words, "--out", "ranks.h5", "--force", ranks=2)
        same_result(f"{words[0]}.h5", "ranks.h5")
    (tmp_path / "density.py").write_text(DENSITY.replace("/ 2", "/ 2.5"))
    with pytest.raises(slob.InputError, match="the model's code has been edited since"):
        slob.calibrate("path.h5", "model.py:walk", out="calibrate.h5", resume=True)
