"""A finished calibration as the starting point of another job."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from slob import defaults
from slob.arrays import Floats
from slob.errors import InputError
from slob.files import PathLike
from slob.inference.problem import Problem, build_problem
from slob.jobs.commands import FromMemory
from slob.models.builtin import BUILT_IN
from slob.models.driven import DrivenModel
from slob.models.protocol import Model
from slob.models.registry import find_model
from slob.results.load import load_finished
from slob.results.run import Run


@dataclass(frozen=True)
class Origin:
    """A job's model, and the calibration of it that the job starts from, if there is one."""

    model: Model
    run: Run | None
    inputs: Mapping[str, Floats] = field(default_factory=dict)  # what the model replays of the data

    @classmethod
    def of(cls, source: Run | PathLike | None, model: str | Model | None) -> Self:
        """Open the run and find the model. A user's own must be named, since to load it runs it."""
        if source is None:
            found = find_model(model or defaults.MODEL)
            if isinstance(model, str) and isinstance(found, DrivenModel):
                raise InputError(
                    f"{found.name} replays the order flow of real data, so it cannot run alone. "
                    f"First run `slob calibrate DATA --model {model} --out RUN.h5`. Then give that "
                    "file to `simulate --from`, `check` or `impact` (in Python, source=run)."
                )
            return cls(found, None)
        run = load_finished(source, Run)
        if model is None and (run.model not in BUILT_IN or run.settings.model_code):
            option = shlex.quote(run.model if ":" in run.model else f"FILE.py:{run.model}")
            raise InputError(
                f"{run.path or 'That run'} was made with the model {run.model}, which is not one "
                "of slob's own. slob runs a model's code only when you name it, never because a "
                f"result does. If you trust that code, add --model {option} (in Python, model=...)."
            )
        found = find_model(model or run.model)
        if found.name.rpartition(":")[2] != run.model.rpartition(":")[2]:
            raise InputError(
                f"That run calibrated {run.model}, not {found.name}. Give --model the run's own."
            )
        if not isinstance(found, DrivenModel):
            return cls(found, run)
        data = run.data.for_model()
        return cls(found.driven_by(data), run, data.inputs)

    @property
    def files(self) -> list[Path]:
        """The files that the job reads."""
        return [*self.model.files, *filter(None, [self.run.absolute_path if self.run else None])]

    @property
    def arguments(self) -> list[Path | FromMemory]:
        """The run, as the stored command names it."""
        return [self.run.path or FromMemory.RUN] if self.run else []

    def problem(self, fixed: Mapping[str, float], priors: Mapping[str, object]) -> Problem:
        """Build the run's problem again, with any changes that the user gives."""
        if self.run is None:
            return build_problem(self.model, {}, fixed, priors)
        stored = self.run.settings
        usual = self.model.priors({**self.model.defaults, **stored.fixed})
        # Text cannot bring a SciPy prior back, but the model that it belongs to can.
        kept = {n: usual[n] if str(usual.get(n)) == t else t for n, t in stored.priors.items()}
        return build_problem(
            self.model,
            {},
            {
                **{name: value for name, value in stored.fixed.items() if name not in priors},
                **fixed,
            },
            {**{name: prior for name, prior in kept.items() if name not in fixed}, **priors},
        )
