"""`slob.calibrate`: a posterior for a model's parameters, given prices."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from slob import defaults
from slob.inference.predictive import Predictions, predict
from slob.inference.samplers import find_sampler
from slob.inference.samplers.approximate import AbcSample, AbcSampling
from slob.inference.samplers.base import Sample
from slob.inference.samplers.options import Choices
from slob.inference.samplers.pool import Generation
from slob.inference.samplers.tempering import TemperedGeneration, TemperedSample
from slob.inference.weighted import resample
from slob.jobs.job import Job
from slob.jobs.observation import observe, problem_settings, sampling_options
from slob.jobs.options import JobOptions
from slob.jobs.public import public
from slob.market.options import Reading
from slob.market.read import files_read
from slob.models.flob.model import Flob
from slob.models.protocol import Model
from slob.models.registry import find_model
from slob.options import take
from slob.order_flow.fit import fit_flow
from slob.parallel.collective import collective
from slob.results.run import AbcRunSettings, Run, RunSettings
from slob.seeds import generator


@collective
@public(JobOptions, Reading)
def calibrate(
    data: object,
    model: str | Model | None = None,
    *,
    method: str | None = None,
    distance: str | None = None,
    particles: int = defaults.PARTICLES,
    max_simulations: int | None = None,
    priors: Mapping[str, object] | None = None,
    fixed: Mapping[str, float] | None = None,
    quantile: float | None = None,
    generations: int | None = None,
    generation_budget: int | None = None,
    threshold: float | None = None,
    replicates: int | None = None,
    starts: int | None = None,
    adjust: bool | None = None,
    holdout: float | None = None,
    **values: Any,
) -> Run:
    """Infer a model's parameters from prices, by its likelihood or by simulating it.

    The posterior is a set of weighted particles. If the model has an exact likelihood, that weighs
    them. Otherwise approximate Bayesian computation (ABC) simulates the model for many values of
    its parameters, and keeps those whose returns look most like the data's. The options from
    `quantile` to `adjust`, and `distance`, belong to ABC, and "tempering" refuses them.

    Parameters
    ----------
    data : path, list of paths, array, Series, DataFrame or Prices
        Anything that `read_prices` takes.
    model : str or model, optional
        "lob", "slob", "svlob" or "arma"; or your own, as a function decorated with `slob.model`,
        "FILE.py:NAME" or "MODULE:NAME". By default it is "svlob" for market data, which includes
        any array, and for a simulation's file it is the built-in model that made it.
    method : {"pmc", "rejection", "nelder-mead", "tempering"}, optional
        Population Monte Carlo closes in on the data over several generations of particles.
        Rejection keeps the nearest draws from the prior. Nelder–Mead gives point estimates only.
        Tempering uses the exact likelihood, and also gives the evidence. It is the default for
        "flob", and for your own model if that has a likelihood, unless you name a `distance`.
        Otherwise the default is "pmc".
    distance : {"learned", "bbwm", "madwe"}, optional
        How a simulation's likeness to the data is measured: by a network's predictions of the
        parameters, or by the thesis's 17 summaries under one of its two weightings. The default
        is "learned".
    particles : int
        The size of the posterior sample. For "tempering" it is the effective size.
    max_simulations : int, optional
        The budget, by default 200 for each particle. A larger one sharpens the posterior of ABC.
        "tempering" counts evaluations of the likelihood, and stops as soon as it is done.
    priors : dict, optional
        Priors in place of the model's, by name. Each is (low, high), "log:LOW:HIGH", a `Uniform`,
        a `LogUniform` or a continuous SciPy distribution, in the data's units.
    fixed : dict, optional
        Values for parameters or settings that are not to be inferred, by name.
    quantile : float, optional
        Each generation's threshold is this quantile of the last generation's distances: 0.5 by
        default.
    generations : int, optional
        Stop after this many generations.
    generation_budget : int, optional
        Stop at a generation that needs more simulations than this.
    threshold : float, optional
        "pmc" stops on reaching this distance, and "rejection" keeps all the draws within it.
    replicates : int, optional
        The paths whose statistics are averaged in one simulation, as the thesis does. More than
        one makes the posterior too narrow.
    starts : int, optional
        The number of searches, for "nelder-mead": 10 by default.
    adjust : bool, optional
        Whether to sharpen the particles by a linear regression on their remaining offsets from
        the data. By default that is done for the learned distance.
    holdout : float, optional
        For "flob", the share of the data, at its end, that is not fitted. The model's predictions
        of it are scored beside those of Kyle's regression and of a tuned propagator.
    {shared options}
    **values : float
        A shorter way to give `fixed`, as in ``mu=1.0``.

    Returns
    -------
    Run
        The posterior, with its `parameters`, its `fit` to the data and its `findings()`.

    Examples
    --------
    >>> import slob
    >>> prices = slob.simulate("lob", T=500, seed=1).prices[0]
    >>> run = slob.calibrate(prices, "lob", particles=100, mu=1.0, dx=0.5, seed=1, quiet=True)
    >>> [run.parameters[name]["identified"] for name in ("volatility", "nu")]
    [True, False]
    """
    options, reading = take(JobOptions, values), take(Reading, values)
    choices = Choices(
        method=method,
        distance=distance,
        particles=particles,
        max_simulations=max_simulations,
        replicates=replicates,
        adjust=adjust,
        quantile=quantile,
        generations=generations,
        generation_budget=generation_budget,
        threshold=threshold,
        starts=starts,
    )
    model = None if model is None else find_model(model)
    choices.completed(model)  # refuses a bad option before any time is spent on reading
    with Job(options, [*files_read(data), *(model.files if model else ())]) as job:
        seen = observe(data, reading, model, {**(fixed or {}), **values}, priors or {}, holdout)
        problem, prices = seen.problem, seen.prices
        job.display.say(prices.headline())
        sampling = choices.completed(problem.model)
        sampler_type = find_sampler(sampling.method)
        kind = AbcRunSettings if isinstance(sampling, AbcSampling) else RunSettings
        settings = kind(**vars(problem_settings(problem)), **vars(sampling))
        command = seen.command(Run.KIND, sampling_options(sampling))
        observed = seen.as_stored()
        state = job.begin(command, settings, sampler_type.new_state(), observed)
        if finished := job.finished_already(Run):
            return finished
        if options.resume:  # which may change the instruction set, and so the facts' last bits
            observed = seen.as_stored()

        def as_run(sample: Sample, predictions: Predictions) -> Run:
            named, weights = problem.named(sample.particles), sample.weights
            draws = resample(weights, len(weights), generator(job.seed, "resample"))
            run = Run(
                stamp=job.stamp,
                settings=settings,
                units=dict(problem.model.units),
                data=observed,
                truth=seen.truth(),
                simulations=sample.simulations,
                failures=sum(each.failures for each in sample.generations),
                stop_reason=sample.stop_reason,
                values=named,
                weights=weights,
                posterior={name: each[draws] for name, each in named.items()},
                prior=problem.prior_draws,
                generations=cast(list[Generation | TemperedGeneration], sample.generations),
                predictions=predictions,
            )
            return _with_particulars(run, sample)

        fitted = prices.returns[: int(problem.fixed["T"])]
        sampler = sampler_type.set_up(problem, fitted, sampling, job.seed, job.threads)

        def preview() -> Run | None:
            so_far = sampler.preview(state)
            return as_run(so_far, Predictions()) if so_far else None

        job.preview = preview
        sample = sampler.sample(job, state)
        predictions = predict(job, problem, sample.particles, sample.weights, job.seed)
        run = as_run(sample, predictions)
        if isinstance(problem.model, Flob):
            fit = fit_flow(job, problem.model, run.flow_draws, prices.returns, observed.fitted)
            run = replace(run, flow_fit=fit)
        return job.finish(run)


def _with_particulars(run: Run, sample: Sample) -> Run:
    """Add what only one kind of sampler finds."""
    if isinstance(sample, AbcSample):
        return replace(run, adjusted=sample.adjusted, unadjusted_because=sample.unadjusted_because)
    assert isinstance(sample, TemperedSample)
    error = sample.log_evidence_error
    return replace(run, log_evidence=sample.log_evidence, log_evidence_error=error)
