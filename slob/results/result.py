"""What all results have in common."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from slob.arrays import Floats, Integers
from slob.results.codec import stored
from slob.series import DataDescription, Prices
from slob.summary import facts
from slob.summary.sampling_error import sampling_errors
from slob.timeunits import parse_duration

TRADING = ("volume", "flow", "unsigned_volume", "spreads", "signs")  # shared with `Prices`


@dataclass(frozen=True, kw_only=True)
class Stamp:
    """Where a result came from, and how far its job got."""

    kind: str  # the command's name
    version: str  # of slob
    command: str
    seed: int
    instruction_set: str | None = None
    finished: bool = True
    progress: str | None = None  # in words, if it is not finished
    writer: str | None = None  # tells one job's saves from another's


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The choices that define a job. Each kind of result adds its own."""

    model: str
    model_code: str | None = None  # the fingerprint of a user's own model

    @property
    def budget(self) -> int | None:
        """The `max_simulations` of a job that a larger one can extend, and otherwise None."""
        return None


@dataclass(frozen=True, kw_only=True)
class ProblemSettings(Settings):
    """The settings of a job that infers parameters."""

    fixed: dict[str, float]
    priors: dict[str, str]  # as a user would type them


@dataclass(frozen=True)
class Observed:
    """The data that a job was given, as its result keeps it."""

    headline: str
    description: str  # what `slob inspect --json` prints
    prices: Floats
    returns: Floats
    session_starts: Integers
    recorded: dict[str, float]  # the values that made it, if slob simulated it
    facts: dict[str, float]
    times: Integers | None = None  # nanoseconds since 1970, on the exchange's clock
    # These are as in `Prices`, and are None in a file that was written before slob read them.
    volume: Floats | None = None
    flow: Floats | None = None
    unsigned_volume: Floats | None = None
    spreads: Floats | None = None
    signs: str | None = None
    sampling_errors: dict[str, float] | None = None  # of `facts`; an older file lacks them
    held_out: int = 0  # how many of the last returns were not fitted

    @classmethod
    def of(cls, prices: Prices, held_out: int = 0) -> Self:
        """Keep a whole series, with the stylised facts of the part that is fitted."""
        times, fitted = prices.times, prices.returns[: len(prices.returns) - held_out]
        return cls(
            headline=prices.headline(),
            description=json.dumps(prices.describe()),
            prices=prices.prices,
            returns=prices.returns,
            session_starts=np.asarray(prices.session_starts),
            recorded=dict(prices.recorded),
            facts=dict(zip(facts.NAMES, facts.facts(fitted[None])[0].tolist(), strict=True)),
            sampling_errors=sampling_errors(fitted),
            held_out=held_out,
            times=None if times is None else times.astype("datetime64[ns]").astype(np.int64),
            **{name: getattr(prices, name) for name in TRADING},
        )

    @property
    def tick(self) -> float:
        """The step to which the prices were rounded, or 0."""
        return json.loads(self.description)["tick"]

    @property
    def bar(self) -> int | None:
        """The length of a bar in nanoseconds, if the data had times."""
        length = json.loads(self.description)["bar"]
        return parse_duration(length) if length else None

    @property
    def fitted(self) -> int:
        """How many of the first returns were fitted."""
        return json.loads(self.description)["returns"] - self.held_out

    @property
    def symbol(self) -> str | None:
        """The instrument's symbol, if the data named it."""
        return json.loads(self.description).get("symbol")

    @property
    def dates(self) -> tuple[str, str] | tuple[None, None]:
        """The dates of the first and last bars, such as "2019-01-03", if the data had times."""
        described = json.loads(self.description)
        start, end = described["start"], described["end"]
        return (start[:10], end[:10]) if start else (None, None)

    def errors_of_facts(self) -> dict[str, float]:
        """Give each fact's sampling error. An older file that was read in outline gives none."""
        if self.sampling_errors is None and self.returns is not None:
            return sampling_errors(self.returns)
        return self.sampling_errors or {}

    @property
    def predates_volume(self) -> bool:
        """Whether a version of slob that did not read volume stored the series."""
        return "volume" not in json.loads(self.description)

    def as_prices(self, source: str) -> Prices:
        """Give the series back, for another job to read."""
        times = None if self.times is None else self.times.astype("datetime64[ns]")
        trading = {name: getattr(self, name) for name in TRADING}
        return Prices(
            self.prices, self.session_starts, times, self.recorded, source, bar=self.bar, **trading
        )

    def for_model(self) -> DataDescription:
        """Describe the series again for a model that replays it."""
        return replace(self.as_prices("").description(), held_out=self.held_out)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result:
    """What `slob.load` returns. Each command has a subclass, which adds what it found.

    Attributes
    ----------
    settings
        The model's name and the command's options.
    units : dict
        The unit of each parameter that has one.
    path : Path or None
        The file that holds it.

    Examples
    --------
    >>> import slob
    >>> result = slob.simulate("lob", T=100, seed=1)
    >>> result.kind, result.model, result.seed, result.finished
    ('simulate', 'lob', 1, True)
    """

    KIND: ClassVar[str]  # the name of the command
    TITLE: ClassVar[str] = "Unfinished work on"  # a report's, before the name of the model

    stamp: Stamp = stored(layout="inline")
    settings: Settings
    units: dict[str, str] = field(default_factory=dict)
    path: Path | None = stored(layout="omitted", default=None)
    # The same file, named so that no job writes over it after the working folder has changed.
    absolute_path: Path | None = stored(layout="omitted", default=None, init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "absolute_path", self.path and self.path.absolute())

    def __repr__(self) -> str:
        place = f", in {self.path}" if self.path else ""
        return f"<{type(self).__name__} of {self.model}, seed {self.seed}{place}>"

    @property
    def kind(self) -> str:
        """The name of the command that made it."""
        return self.stamp.kind

    @property
    def finished(self) -> bool:
        """False for the checkpoint of a job that is running or was stopped."""
        return self.stamp.finished

    @property
    def seed(self) -> int:
        """The seed, which with the settings fixes the result."""
        return self.stamp.seed

    @property
    def command(self) -> str:
        """A command line that makes it again."""
        return self.stamp.command

    @property
    def model(self) -> str:
        """The model's name."""
        return self.settings.model

    @property
    def choices(self) -> dict[str, str]:
        """The model, and any method and distance: what sets apart the results of one command."""
        return {"model": self.model}

    def unit(self, name: str) -> str:
        """Give a parameter's unit, or "" if it has none."""
        return self.units.get(name, "")

    def summary(self) -> dict[str, object]:
        """Give the result's figures as plain data, which is what `--json` prints."""
        return {
            "kind": self.kind,
            "file": self.path and str(self.path),
            "finished": self.finished,
            "model": self.model,
            "seed": self.seed,
            "command": self.command,
            **({} if self.finished else {"progress": self.stamp.progress}),
        }

    def findings(self) -> list[str]:
        """Say in sentences what a reader should know before using the figures."""
        if self.finished:
            return []
        return [
            f"Not finished: it has done {self.stamp.progress}. If no job is running it, repeat "
            "its command with --resume."
        ]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Unfinished(Result):
    """A job that has nothing to show yet but what it was asked to do."""

    data: Observed | None = None
