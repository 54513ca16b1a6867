"""Long work as a series of steps, between which a job can save it or stop."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol

from slob.parallel.batch import Answer, Batch, joined


class Progress(NamedTuple):
    """How much of some work is done."""

    done: int
    total: int
    unit: str  # such as "simulations"

    def __str__(self) -> str:
        return f"{self.done:,} of {self.total:,} {self.unit}"


class Stepper(Protocol[Answer]):
    """Work that asks for batches and is told their answers. All that it knows is in its state."""

    def ask(self) -> Batch[Answer] | None:
        """Give the work that is wanted next, of which any leading part may be done, or None."""

    def tell(self, count: int, answers: Answer) -> None:
        """Take in the answers to the first `count` numbers of the last batch."""

    def progress(self) -> Progress:
        """Say how far the work has got."""


class Runner(Protocol):
    """Whatever drives steppers on the workers. In slob that is the job."""

    @property
    def threads(self) -> int:
        """The threads that a step between batches may use."""

    def map(self, batch: Batch[Answer]) -> Answer:
        """Answer a short batch at once, with no chance to save or stop."""

    def run(self, stepper: Stepper[Answer]) -> None:
        """Answer the stepper's batches until it asks for no more."""

    def save(self) -> None:
        """Checkpoint now, before a long step that cannot be saved midway."""


class OnThisThread:
    """A runner for work that is itself one number of a batch. It never saves."""

    threads = 1

    def map(self, batch: Batch[Answer]) -> Answer:
        """Answer a batch."""
        return batch.run()

    def run(self, stepper: Stepper[Answer]) -> None:
        """Answer the stepper's batches until it asks for no more."""
        while (batch := stepper.ask()) is not None:
            stepper.tell(len(batch), batch.run())

    def save(self) -> None:
        """Do nothing."""


@dataclass
class Answered(Generic[Answer]):
    """The state of a fixed batch: how many of its numbers are done, and their answers."""

    done: int = 0
    answers: Answer | None = None


def answer_all(runner: Runner, batch: Batch[Answer], state: Answered[Answer], unit: str) -> Answer:
    """Work through a batch from where `state` left off, and return all its answers."""
    runner.run(_FixedBatch(batch, state, unit))
    assert state.answers is not None
    return state.answers


@dataclass
class _FixedBatch(Generic[Answer]):
    batch: Batch[Answer]
    state: Answered[Answer]
    unit: str

    def ask(self) -> Batch[Answer] | None:
        return self.batch[self.state.done :] or None

    def tell(self, count: int, answers: Answer) -> None:
        earlier = self.state.answers
        self.state.answers = answers if earlier is None else joined([earlier, answers])
        self.state.done += count

    def progress(self) -> Progress:
        return Progress(self.state.done, len(self.batch), self.unit)
