"""`flob` through the commands: its data, its held-out part, its findings and its refusals."""

import csv
import json
import shlex
from dataclasses import replace

import numpy as np
import pytest

import slob
from slob.cli.main import run as main
from slob.models.flob.tape import read_tape
from slob.order_flow.fit import FlowFit
from slob.order_flow.holdout import Scores
from slob.reporting.blocks import blocks_of

HELD = {"nu": 5, "steepness": 0.05, "J": 0.02, "J_slow": 0.006, "a": 0, "b": 0, "k": 0, "dof": 30}
QUICK = {"fixed": HELD, "particles": 20, "seed": 1, "quiet": True}


@pytest.fixture(scope="module")
def run(flob_run):
    return slob.load(flob_run)


def said(result):
    return " ".join(result.findings())


def test_nothing_that_is_held_out_reaches_the_fit(signed_bars):
    whole = slob.calibrate(signed_bars, "flob", holdout=0.25, **QUICK)
    start = slob.calibrate(signed_bars[:301], "flob", **QUICK)
    assert whole.settings == start.settings
    assert (whole.parameters, whole.fit) == (start.parameters, start.fit)
    assert whole.log_evidence == start.log_evidence
    assert "holdout" not in start.summary()


def test_the_scores_are_those_of_predict(run, signed_bars, flob_run, capsys):
    data = slob.read_prices(signed_bars)
    expected, scale = run.predict(data), read_tape(run.data.for_model()).volatility
    np.testing.assert_array_equal(expected, run.flow_fit.expected)
    real, missed = (each[200:] / scale[200:] for each in (data.returns, data.returns - expected))
    assert main(["show", str(flob_run), "--json"]) == 0
    holdout = json.loads(capsys.readouterr().out)["holdout"]
    assert holdout["flob"]["r2"] == pytest.approx(1 - missed @ missed / (real @ real))
    assert list(holdout) == ["flob", "kyle", "propagator"]
    for scores in holdout.values():
        assert 0.3 < scores["r2"] < 0.65
        assert (scores["r2_15"] < 1, scores["r2_60"]) == (True, None)
    assert "no held-out score over 60 bars" in said(run)


def test_predict_looks_only_back_and_keeps_the_fitted_scale(run, signed_bars):
    whole = run.flow_fit.expected
    np.testing.assert_array_equal(run.predict(signed_bars[:50]), whole[:49])
    doubled = signed_bars.assign(
        volume=2 * signed_bars.volume, signed_flow=2 * signed_bars.signed_flow
    )
    assert run.predict(doubled).std() > 1.1 * whole.std()
    with pytest.raises(slob.InputError, match="bar='5min'"):
        run.predict(slob.read_prices(signed_bars, bar="10min"))
    with pytest.raises(slob.InputError, match="signed order flow"):
        run.predict(signed_bars.drop(columns="signed_flow"))


def test_a_run_is_made_again_from_its_own_data(signed_bars, tmp_path, same_result):
    out = tmp_path / "run.h5"
    first = slob.calibrate(signed_bars, "flob", holdout=0.5, out=out, **QUICK)
    assert main(shlex.split(first.command)[1:]) == 0
    again = slob.load(tmp_path / "run-again.h5")
    assert again.settings == first.settings
    assert again.summary()["holdout"] == first.summary()["holdout"]
    changed = signed_bars.copy()
    changed.loc[400, "signed_flow"] += 1
    with pytest.raises(slob.InputError, match="other data flow"):
        slob.calibrate(changed, "flob", holdout=0.5, out=out, resume=True, **QUICK)
    with pytest.raises(slob.InputError, match="Cannot resume"):
        slob.calibrate(signed_bars, "flob", holdout=0.4, out=out, resume=True, **QUICK)


@pytest.mark.parametrize("name", ["path.csv", "path.h5"])
def test_a_simulated_path_carries_the_flow_that_it_replayed(name, run, signed_bars, tmp_path):
    path = tmp_path / name
    slob.simulate(source=run, T=400, sigma=1e-9, seed=1, out=path, quiet=True)
    data = slob.read_prices(path)
    assert data.flow[1:].tolist() == signed_bars.signed_flow[1:].tolist()
    assert data.volume[1:].tolist() == signed_bars.volume[1:].tolist()
    assert np.corrcoef(data.returns, run.flow_fit.expected)[0, 1] > 0.97
    slob.simulate(source=run, seed=1, out=path, force=True, quiet=True)
    fitted = slob.calibrate(path, **QUICK)
    assert (fitted.model, fitted.settings.fixed["bars_an_hour"]) == ("flob", 12)
    assert ("hold only roughly" in said(fitted)) == name.endswith(".h5")


def test_another_model_suggests_flob_and_cannot_predict(signed_bars):
    options = {"distance": "madwe", "particles": 20, "max_simulations": 100, "quiet": True}
    other = slob.calibrate(signed_bars, "arma", seed=1, **options)
    assert "--model flob" in said(other)
    assert "flob" not in said(replace(other, data=replace(other.data, flow=None)))
    with pytest.raises(slob.InputError, match="Only a finished run of flob"):
        other.predict(signed_bars)
    with pytest.raises(slob.InputError, match="arma makes none"):
        slob.calibrate(signed_bars, "arma", holdout=0.5, **options)


def test_data_without_sound_flow_is_refused(signed_bars):
    for columns, cause in (
        ("signed_flow", "a volume, but no signs"),
        (["signed_flow", "volume"], "no volume"),
    ):
        with pytest.raises(slob.InputError, match=f"has {cause}.*Binance's klines.*LOBSTER"):
            slob.calibrate(signed_bars.drop(columns=columns), "flob", **QUICK)
    upside_down = signed_bars.assign(signed_flow=-signed_bars.signed_flow)
    with pytest.raises(slob.InputError, match=r"seem reversed.*--signs reversed"):
        slob.calibrate(upside_down, "flob", **QUICK)
    with pytest.raises(slob.InputError, match="leave out --signs reversed"):
        slob.calibrate(signed_bars, "flob", signs="reversed", **QUICK)
    mended = slob.calibrate(upside_down, "flob", signs="reversed", **QUICK)
    assert mended.data.flow.tolist() == signed_bars.signed_flow.tolist()


def test_a_flow_that_cannot_be_buys_less_sells_is_refused(signed_bars):
    flow, volume = signed_bars.signed_flow, signed_bars.volume
    for columns, cause in (
        ({"signed_flow": flow.where(flow.index > 200, 0)}, "always zero"),
        ({"volume": 1e4 * volume}, r"only 0.003\d?% of the volume.*other units"),
        ({"signed_flow": (volume + flow) / 2}, "never negative"),
        ({"signed_flow": (flow - volume) / 2}, "never positive"),
    ):
        with pytest.raises(slob.InputError, match=cause):
            slob.calibrate(signed_bars.assign(**columns), "flob", holdout=0.5, **QUICK)


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_predict_warns_of_volume_in_other_units(unit, run, signed_bars):
    other = {name: unit * signed_bars[name] for name in ("volume", "signed_flow")}
    with pytest.warns(UserWarning, match="in other units"):
        run.predict(signed_bars.assign(**other))


def test_a_spreadsheet_has_the_held_out_scores(run, flob_run, capsys):
    assert main(["show", str(flob_run), "--csv"]) == 0
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert float(row["holdout_kyle_r2_15"]) == run.flow_fit.holdout["kyle"].r2_15
    assert row["holdout_flob_r2_60"] == ""


def test_the_evidence_of_other_returns_is_not_to_be_compared(
    signed_bars, flob_run, tmp_path, capsys
):
    for first, warned in ((0, False), (200, True)):
        out = tmp_path / f"{first}.h5"
        slob.calibrate(signed_bars[first : first + 201], "flob", out=out, **QUICK)
        assert main(["show", str(flob_run), str(out)]) == 0
        assert ("did not all fit the same returns" in capsys.readouterr().out) == warned


def test_only_derived_values_that_were_learnt_are_put_into_words(run):
    def with_prior_of(name):
        draws = np.resize(run.prior[name], len(run.weights))
        return said(replace(run, values=run.values | {name: draws}))

    assert "(move_bp)" in with_prior_of("exponent")
    assert "(exponent)" not in with_prior_of("exponent")
    assert "has gone with" not in with_prior_of("move_bp")


def test_no_quantile_of_a_positive_value_is_shown_as_zero(run):
    wide = {name: np.resize(each, len(run.weights)) for name, each in run.prior.items()}
    table = list(blocks_of(replace(run, values=wide)))[1]
    lowest = {row[0]: row[table.headings.index("5%")] for row in table.rows}
    for name in ("D", "steepness", "J_slow", "mu"):
        true = np.quantile(run.prior[name], 0.05)
        assert float(lowest[name].replace(",", "")) == pytest.approx(true, rel=0.6, abs=0)


def test_what_flob_cannot_do_is_refused(run):
    for job in (slob.simulate, slob.check, slob.impact):
        with pytest.raises(slob.InputError, match="First run `slob calibrate DATA --model flob"):
            job(model="flob")
    for job in (lambda: slob.trace("flob"), lambda: slob.simulate(source=run, density=True)):
        with pytest.raises(slob.InputError, match="no trace or density"):
            job()


def test_a_surface_of_flob_finds_the_size_of_its_noise(signed_bars):
    grid = {"distance": "bbwm", "points": 7, "replicates": 2, "seed": 1, "quiet": True}
    found = slob.surface(signed_bars, ["sigma", "dof"], "flob", D=1e-8, k=0, **grid)
    assert 4e-4 < found.nearest["sigma"] < 1.3e-3


def test_little_data_is_named_until_there_are_days_of_it(run):
    assert "Only 200 returns were fitted, which is a day of trading or less" in said(run)
    longer = json.dumps(json.loads(run.data.description) | {"returns": 7400})
    assert "Only" not in said(replace(run, data=replace(run.data, description=longer)))


def test_years_of_daily_bars_are_not_told_to_give_a_week(signed_bars):
    daily = signed_bars.assign(time=np.datetime64("2020-01-01") + np.arange(401))
    text = said(slob.calibrate(daily, "flob", **QUICK))
    assert "Only 400 returns were fitted, which is few" in text
    assert "Give 2,000 returns or more" in text


def test_a_score_that_is_shown_as_nothing_is_not_to_be_relied_on(run):
    scores = run.flow_fit.holdout | {"flob": Scores(0.001)}
    assert "Do not rely" in said(replace(run, flow_fit=replace(run.flow_fit, holdout=scores)))


def test_a_run_cut_short_names_the_effective_size_that_it_needed(run):
    assert "with 440 wanted" in said(replace(run, stop_reason="the simulation budget was spent"))


def test_a_rival_that_is_ahead_is_named(run):
    scores = {"flob": (0.5, 0.4, 0.2), "kyle": (0.3, 0.4, 0.3), "propagator": (0.5, 0.3, -7)}
    fit = FlowFit(run.flow_fit.expected, {name: Scores(*x) for name, x in scores.items()})
    text = said(replace(run, flow_fit=fit))
    assert text.count("ahead") == 1
    assert (
        "20%, against 30% for Kyle's regression and nothing for the propagator, so Kyle's" in text
    )


def test_the_usual_ends_of_its_priors_are_explained(run):
    evenly = np.linspace(0, 1, len(run.weights))
    ends = {"nu": 30 * 0.5**evenly, "steepness": 0.0025 * 40**evenly}
    pressed = replace(run, values=run.values | ends, weights=np.ones_like(evenly))
    assert "bars say little of how much faster" in said(pressed)
    assert "any lower value fits as well" in said(pressed)
    assert "nu=log:LOW:HIGH" not in said(pressed)
    own = replace(run.settings, priors=run.settings.priors | {"nu": "log:0.1:30"})
    assert "nu=log:LOW:HIGH" in said(replace(pressed, settings=own))
