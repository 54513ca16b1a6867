"""What all results have in common."""

from dataclasses import dataclass, field
from pathlib import Path

from slob.arrays import Tree


@dataclass(frozen=True)
class Result:
    """A view of a result file's tree. Used as it is for one that is not finished."""

    tree: Tree = field(repr=False)
    path: Path | None = None

    @property
    def kind(self) -> str:
        """The command that made it."""
        return self.tree["kind"]

    @property
    def finished(self) -> bool:
        return self.tree["finished"]

    @property
    def seed(self) -> int:
        return self.tree["seed"]

    @property
    def command(self) -> str:
        """A command line that makes it again."""
        return self.tree["command"]

    @property
    def settings(self) -> Tree:
        return self.tree["settings"]

    @property
    def model(self) -> str:
        return self.settings["model"]

    def unit(self, name: str) -> str:
        return self.tree.get("units", {}).get(name, "")

    def summary(self) -> Tree:
        """What --json prints."""
        return {
            "kind": self.kind,
            "file": self.path and str(self.path),
            "finished": self.finished,
            "model": self.model,
            "seed": self.seed,
            "command": self.command,
            **({} if self.finished else {"progress": self.tree["progress"]}),
        }

    def findings(self) -> list[str]:
        """What a reader should know, in sentences."""
        if self.finished:
            return []
        return [
            f"Not finished: {self.tree['progress']}. If no job is running it, repeat its command "
            "with --resume."
        ]
