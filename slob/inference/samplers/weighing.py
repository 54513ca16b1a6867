"""The workers' part of tempering: draw parameters, and find their likelihood.

Parameters are drawn as normal scores: z stands for the value that has Φ(z) of its prior below it.
Every prior is then a standard normal, whose constant is known and which has no ends.

One evaluation is one pass through the model's costly stage. If the model has cheap values, the
evaluation tries several sets of them, and its weight is the mean of theirs. That all but
integrates the cheap values out, so the proposal has fewer dimensions to get right.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from slob.arrays import Columns, Floats, Integers
from slob.inference.mixture import Mixture
from slob.inference.problem import Problem
from slob.inference.weighted import log_sum_exp
from slob.models.likelihood import LikelihoodModel, StagedLikelihoodModel
from slob.models.paths import paths_a_call
from slob.parallel.batch import Batch
from slob.seeds import generator

BLOCK = 64  # evaluations that share a generator and a call of the model
CHEAP_TRIES = 6  # sets of the cheap values in one evaluation
EDGE = 1e-15  # keeps an unbounded prior's quantiles finite


@dataclass(frozen=True)
class Evaluations(Columns):
    """A row for each evaluation, and a column for each set of values that it tried."""

    scores: Floats  # with a last axis for the parameters, in the order of `Likelihood.order`
    log_ratios: Floats  # of the prior's density to the proposal's
    log_likelihoods: Floats  # NaN where the model failed

    def log_weights_of_tries(self, temperature: float) -> Floats:
        """Weight each try to prior × likelihood^temperature. An impossible one has no weight."""
        possible = np.isfinite(self.log_likelihoods)
        tempered = temperature * np.where(possible, self.log_likelihoods, 0)
        return np.where(possible, self.log_ratios + tempered, -np.inf)

    def log_weights(self, temperature: float) -> Floats:
        """Give each evaluation the mean weight of its tries."""
        tries = self.log_weights_of_tries(temperature)
        return log_sum_exp(np.ascontiguousarray(tries.T), axis=0) - np.log(tries.shape[1])

    def pick(self, temperature: float, rng: np.random.Generator) -> Floats:
        """Choose one try of each evaluation by weight, and give its scores."""
        tries = self.log_weights_of_tries(temperature)
        return self.scores[np.arange(len(self)), (tries + rng.gumbel(size=tries.shape)).argmax(1)]

    def failures(self) -> int:
        """Count the evaluations in which the model gave no number."""
        return int(np.isnan(self.log_likelihoods).any(axis=1).sum())


@dataclass(frozen=True)
class Likelihood:
    """The likelihood of some returns, as a function of the parameters' normal scores."""

    problem: Problem
    returns: Floats

    @cached_property
    def is_cheap(self) -> list[bool]:
        """For each parameter, whether it can change without a new pass through the model."""
        model = self.problem.model
        cheap = model.cheap_values if isinstance(model, StagedLikelihoodModel) else ()
        return [name in cheap for name in self.problem.prior.names]

    @cached_property
    def order(self) -> Integers:
        """The parameter of each column of scores. The costly ones come first."""
        return np.argsort(self.is_cheap, kind="stable")

    @property
    def block(self) -> int:
        """The model is always called on this many rows, so its rounding cannot vary with a cut."""
        return max(self.problem.model.block, min(BLOCK, paths_a_call(len(self.returns))))

    def normals(self, rng: np.random.Generator) -> Floats:
        """Draw a block of evaluations from the prior. The tries of each share the costly scores."""
        costly, tries = self.is_cheap.count(False), CHEAP_TRIES if any(self.is_cheap) else 1
        normals = rng.standard_normal((self.block, tries, len(self.order)))
        normals[:, :, :costly] = normals[:, :1, :costly]
        return normals

    def parameters(self, scores: Floats) -> Floats:
        """Map rows of scores to rows of parameters, in the prior's order."""
        from scipy.special import ndtr

        levels = ndtr(scores[:, np.argsort(self.order)])
        return self.problem.prior.quantiles(levels.clip(EDGE, 1 - EDGE))

    def __call__(self, scores: Floats) -> Floats:
        """Give the log likelihood of each try of each evaluation, or NaN where it failed."""
        model, (count, tries, _) = self.problem.model, scores.shape
        parameters = self.parameters(scores.reshape(count * tries, -1)).reshape(scores.shape)
        values = [self.problem.values(parameters[:, each]) for each in range(tries)]
        if tries > 1:
            assert isinstance(model, StagedLikelihoodModel)
            near = model.log_likelihood_near(values[0], self.returns)
            found = np.column_stack([near(each) for each in values])
        else:
            assert isinstance(model, LikelihoodModel)
            found = model.log_likelihood(values[0], self.returns)[:, None]
        return np.where(found < np.inf, found, np.nan)


@dataclass(frozen=True)
class Weighing:
    """The task that makes a generation's evaluations, each from the seed and its number alone."""

    likelihood: Likelihood
    proposal: Mixture | None  # None stands for the prior
    seed: int

    def batch(self, start: int, stop: int) -> Batch[Evaluations]:
        """Make the batch of those evaluations. Both ends must be multiples of the block."""
        block = self.likelihood.block
        return Batch(self, range(start, stop), chunk=block, block=block)

    def __call__(self, numbers: Integers) -> Evaluations:
        """Make the evaluations of whole blocks."""
        block = self.likelihood.block
        return Evaluations.concatenate([self._block(int(n) // block) for n in numbers[::block]])

    def _block(self, index: int) -> Evaluations:
        rng = generator(self.seed, "evaluations", index)
        scores = self.likelihood.normals(rng)
        log_ratios = np.zeros(scores.shape[:2])
        if self.proposal:
            scores = self.proposal.colour(scores, rng)
            points = scores.reshape(log_ratios.size, -1)
            log_prior = -(points**2 + np.log(2 * np.pi)).sum(axis=1) / 2
            log_ratios = (log_prior - self.proposal.log_density(points)).reshape(log_ratios.shape)
        return Evaluations(scores, log_ratios, self.likelihood(scores))
