import numpy as np
import pytest

import slob

SMALL = {"model": "arma", "T": 300, "max_simulations": 20_000, "seed": 1}


def test_an_honest_posterior_covers_the_truth():
    for figures in slob.check(trials=400, **SMALL).parameters.values():
        assert 0.85 <= figures["coverage90"] <= 0.96
        assert figures["relative_rmse"] < 0.5
        assert figures["verdict"] == "calibrated"


@pytest.mark.parametrize("full", [False, True])
def test_the_truths_fill_every_prior_however_many_there_are(full, flob_run):
    options = {"distance": "madwe", "particles": 20, "max_simulations": 60, "T": 50, "seed": 1}
    priors = dict.fromkeys(["a", "b", "k"], (0, 1))
    checked = slob.check(flob_run, trials=6, full=full, priors=priors, quiet=True, **options)
    for name in priors:
        assert sorted((6 * checked.trials[name].truth).astype(int)) == list(range(6))


def test_flags_a_posterior_made_too_narrow():
    checked = slob.check(trials=100, replicates=10, **SMALL | {"max_simulations": 8000})
    assert {each["verdict"] for each in checked.parameters.values()} == {"too narrow"}
    assert "too narrow" in checked.findings()[0]


def test_a_parameter_that_cannot_move_prices_has_an_error_of_one():
    options = {"T": 100, "distance": "madwe", "priors": {"lam": (1, 2)}, "max_simulations": 5000}
    checked = slob.check(model="lob", trials=300, seed=1, **options)
    assert checked.parameters["lam"]["relative_rmse"] == pytest.approx(1, abs=0.08)


def test_takes_its_problem_from_a_run(series):
    options = {"particles": 30, "max_simulations": 300, "seed": 1}
    run = slob.calibrate(series, distance="bbwm", priors={"nu": (0.2, 0.3)}, mu=2, **options)
    checked = slob.check(run, trials=2, **options)
    for name in ("model", "priors", "fixed", "distance"):
        assert getattr(checked.settings, name) == getattr(run.settings, name)


@pytest.mark.parametrize("way", ["--trials 20", "--trials 2 --full"])
def test_is_the_same_under_mpi(cli, same_result, tmp_path, way):
    for ranks in (0, 2):
        options = f"{way} --model arma --set T=100 --particles 50 --max-simulations 2000".split()
        cli("check", *options, "--seed", 1, "--out", tmp_path / f"{ranks}.h5", ranks=ranks)
    same_result(tmp_path / "0.h5", tmp_path / "2.h5")


def test_one_trial_proves_nothing():
    checked = slob.check(trials=1, **SMALL | {"max_simulations": 1000})
    assert {each["verdict"] for each in checked.parameters.values()} == {"too few trials"}
    assert "too few trials" in checked.findings()[0]


def test_keeps_to_a_runs_choice_of_adjustment(series):
    options = {"particles": 30, "max_simulations": 1000, "seed": 1}
    run = slob.calibrate(series, adjust=False, **options)
    assert not slob.check(run, trials=1, **options).settings.adjust


def test_a_failing_trial_is_left_out_and_the_others_stay(tmp_path):
    @slob.model(sigma=(0.001, 0.1))
    def fragile(rng, T, sigma):
        prices = np.exp((sigma[:, None] * rng.standard_normal((len(sigma), T + 1))).cumsum(axis=1))
        return np.where(rng.random((len(sigma), 1)) < 0.04, np.nan, prices)

    options = {"distance": "madwe", "particles": 50, "max_simulations": 100, "T": 50, "seed": 1}
    slob.check(model=fragile, trials=12, full=True, out=tmp_path / "check.h5", **options)
    checked = slob.load(tmp_path / "check.h5")
    kept = checked.summary()["trials"]
    assert 0 < kept < 12
    assert checked.findings()[-1].startswith(f"{12 - kept} of the trials are left out")
