"""`slob.check`: tests the inference on data whose parameters are known."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from slob import defaults
from slob.errors import InputError, require_count
from slob.files import PathLike
from slob.inference.coverage import MAX_TRIALS, FullTrialsState, Scores, run_full_trials
from slob.inference.exact_trials import ExactTrialsState, run_exact_trials
from slob.inference.problem import Problem
from slob.inference.reference_table import MAX_ROWS, TableTrialsState, run_table_trials
from slob.inference.samplers.approximate import AbcSampling
from slob.inference.samplers.base import Sampling
from slob.inference.samplers.options import Choices, adjusts_by_default
from slob.jobs.commands import Command
from slob.jobs.job import Job
from slob.jobs.observation import problem_options, problem_settings, sampling_options
from slob.jobs.options import JobOptions
from slob.jobs.public import public
from slob.jobs.sources import Origin
from slob.models.protocol import Model
from slob.options import take
from slob.parallel.collective import collective
from slob.results.check import AbcCheckSettings, Check, CheckSettings
from slob.results.run import Run
from slob.summary.returns import MIN_RETURNS

TrialsState = FullTrialsState | TableTrialsState | ExactTrialsState


@collective
@public(JobOptions)
def check(
    source: Run | PathLike | None = None,
    model: str | Model | None = None,
    *,
    method: str | None = None,
    distance: str | None = None,
    trials: int | None = None,
    full: bool = False,
    particles: int | None = None,
    max_simulations: int | None = None,
    replicates: int | None = None,
    adjust: bool | None = None,
    priors: Mapping[str, object] | None = None,
    fixed: Mapping[str, float] | None = None,
    **values: Any,
) -> Check:
    """Test whether posteriors are honest, by inferring parameters that are known.

    Each trial draws true parameters from the prior, simulates data from them, and infers them
    again. Honest 90% intervals hold the truth in nine trials of ten.

    Parameters
    ----------
    source : Run or path, optional
        A finished calibration, whose model, priors, length and options are then the defaults.
    model : str or model, optional
        As in `calibrate`. A model of your own must be given even if `source` names it.
    method : {"pmc", "tempering"}, optional
        The sampler to test. By default it is "tempering" if the run used that, or if `calibrate`
        would choose it for the model. Naming a `distance` makes it "pmc".
    trials : int, optional
        The number of truths to draw and infer: by default 200, or 50 for "tempering".
    full : bool
        If True, each trial is a whole calibration. By default all the trials take their particles
        from one table of simulations, which is a little less sharp and costs one calibration.
        With "tempering" each trial is always a whole calibration.
    distance, particles, max_simulations, replicates, adjust, priors, fixed : optional
        As in `calibrate`. The budget is that of the table, or of each trial if `full`.
        With "tempering" the budget is each trial's, and `particles` is 200 by default.
    {shared options}
    **values : float
        A shorter way to give `fixed`, as in ``T=500``.

    Returns
    -------
    Check
        Its `parameters` give each one's coverage, its error and a verdict.

    Examples
    --------
    >>> import slob
    >>> check = slob.check(model="arma", T=200, max_simulations=2000, seed=1, quiet=True)
    >>> 0.8 < check.parameters["phi"]["coverage90"] < 0.97
    True
    """
    options, origin = take(JobOptions, values), Origin.of(source, model)
    choices = Choices(
        method=method,
        distance=distance,
        particles=particles,
        max_simulations=max_simulations,
        replicates=replicates,
        adjust=adjust,
    )
    sampling = _sampling(choices, origin)
    if trials is None:
        trials = defaults.TRIALS if isinstance(sampling, AbcSampling) else defaults.EXACT_TRIALS
    require_count("trials", trials, 1, MAX_TRIALS)
    if isinstance(sampling, AbcSampling) and not full:
        require_count("max-simulations for a shared table", sampling.max_simulations, 1, MAX_ROWS)
    fixed, trials = {**(fixed or {}), **values}, int(trials)
    problem = origin.problem(fixed, priors or {})
    require_count("T", problem.fixed["T"], MIN_RETURNS)

    typed = problem_options(problem, fixed, priors or {}) | sampling_options(sampling)
    typed["trials"] = trials
    shared = vars(problem_settings(problem)) | vars(sampling)
    settings: CheckSettings
    fresh: TrialsState
    if isinstance(sampling, AbcSampling):
        typed |= {"method": None, "full": full}
        if origin.run:  # what is left unsaid would be taken from the run
            typed |= {"replicates": sampling.replicates, "adjust": sampling.adjust}
        settings = AbcCheckSettings(**shared, trials=trials, full=full)
        fresh = FullTrialsState() if full else TableTrialsState()
    else:
        settings, fresh = CheckSettings(**shared, trials=trials), ExactTrialsState()
    with Job(options, origin.files) as job:
        state = job.begin(Command(Check.KIND, origin.arguments, typed), settings, fresh)
        if finished := job.finished_already(Check):
            return finished
        scores, simulations = _run_trials(job, problem, sampling, trials, state)
        result = Check(
            stamp=job.stamp,
            settings=settings,
            units=dict(problem.model.units),
            simulations=simulations,
            failed_trials=trials - len(scores),
            logged=[
                n for n in problem.prior_draws if n.removesuffix("_bp") in problem.sharp_values()
            ],
            prior=problem.prior_draws,
            trials={name: scores.of_parameter(i) for i, name in enumerate(problem.prior_draws)},
        )
        return job.finish(result)


def _sampling(choices: Choices, origin: Origin) -> Sampling:
    """Complete the user's choices with the run's, and then with the defaults."""
    stored = origin.run.settings if origin.run else None
    if choices.method not in (None, defaults.METHOD, defaults.EXACT_METHOD):
        raise InputError(
            f"A check tests the method {defaults.METHOD} or {defaults.EXACT_METHOD}, not "
            f"{choices.method!r}. Give --method one of those two."
        )
    if isinstance(stored, AbcSampling) and choices.method != defaults.EXACT_METHOD:
        # A run passes on its user's choice of adjustment, but not its distance's default.
        chose = stored.adjust != adjusts_by_default(stored.method, stored.distance)
        choices = replace(
            choices,
            distance=choices.distance or stored.distance,
            replicates=stored.replicates if choices.replicates is None else choices.replicates,
            adjust=stored.adjust if chose and choices.adjust is None else choices.adjust,
        )
    elif stored and not (choices.method or choices.distance):
        choices = replace(choices, method=stored.method)
    if choices.particles is None and choices.method_for(origin.model) == defaults.EXACT_METHOD:
        choices = replace(choices, particles=defaults.EXACT_TRIAL_PARTICLES)
    return choices.completed(origin.model)


def _run_trials(
    job: Job, problem: Problem, sampling: Sampling, trials: int, state: TrialsState
) -> tuple[Scores, int]:
    """Score the trials in the way that their state belongs to, and count their cost."""
    if isinstance(state, ExactTrialsState):
        return run_exact_trials(job, problem, sampling, trials, job.seed, state)
    assert isinstance(sampling, AbcSampling)
    budget = sampling.max_simulations
    if isinstance(state, TableTrialsState):
        return run_table_trials(job, problem, sampling, trials, job.seed, state), budget
    say = job.display.say
    return run_full_trials(job, problem, sampling, trials, job.seed, state, say), budget * trials
