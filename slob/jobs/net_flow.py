"""The job of `slob.impact` on a run of `flob`."""

from collections.abc import Sequence
from pathlib import Path

from slob.jobs.commands import Command
from slob.jobs.job import Job
from slob.jobs.options import JobOptions
from slob.order_flow.net_flow import Moves, NetFlowStudy
from slob.parallel.steps import Answered, answer_all
from slob.results.impact import ImpactSettings
from slob.results.net_flow import NetFlowImpact
from slob.results.run import Run


def measure_net_flow(
    study: NetFlowStudy, run: Run, command: Command, options: JobOptions, inputs: Sequence[Path]
) -> NetFlowImpact:
    """Replay each draw of a study that was planned from the run."""
    settings = ImpactSettings(**vars(study.settings()), model_code=run.settings.model_code)
    with Job(options, inputs) as job:
        state = job.begin(command, settings, Answered[Moves]())
        if finished := job.finished_already(NetFlowImpact):
            return finished
        result = NetFlowImpact(
            stamp=job.stamp,
            settings=settings,
            units=run.units,
            outcome=study.outcome(answer_all(job, study.batch(job.seed), state, "draws")),
            price=float(run.data.prices[-1]),
            headline=run.data.headline,
            is_posterior=run.is_posterior,
        )
        return job.finish(result)
