"""A chart is a few panels and a caption. A file shows them in a grid; a page lets them flow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from slob.figures.style import plain_ticks, styled
from slob.files import PathLike, replacing

Panel = Callable[[Axes], object]

SMALL, WIDE = (3.4, 2.5), (5.0, 3.1)  # inches: three or two of them fill a row
ROW = 10.5


class StyledFigure(Figure):
    """Ticks and fonts are settled as a figure is saved, so the style must hold then too."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with styled():
            super().savefig(*arguments, **options)


@dataclass(frozen=True)
class Chart:
    """Each panel draws on the axes that it is given. Whatever has a `label` joins one legend."""

    panels: Sequence[Panel]
    caption: str  # how to read it
    size: tuple[float, float] = SMALL  # of one panel
    projection: str | None = None

    def figure(self, columns: int | None = None, *, legend: bool = True) -> Figure:
        count, (width, height) = len(self.panels), self.size
        rows = ceil(count / (columns or max(int(ROW // width), 1)))
        columns = columns or ceil(count / rows)
        with styled():
            figure = StyledFigure((width * columns, height * rows), layout="constrained")
            for place, panel in enumerate(self.panels, 1):
                panel(figure.add_subplot(rows, columns, place, projection=self.projection))
            for axes in _all_axes(figure):
                plain_ticks(axes.xaxis, 5 if width < WIDE[0] else 7)
                plain_ticks(axes.yaxis)
            if legend and (keys := legend_keys(figure)):
                across = max(int(width * columns // 1.5), 1)
                figure.legend(keys.values(), keys, loc="outside lower center", ncols=across)
                figure.set_figheight(height * rows + 0.22 * ceil(len(keys) / across))
        return figure

    def save(self, *paths: PathLike) -> None:
        """In the format that each name ends in, such as .pdf, .png or .svg."""
        figure = self.figure()
        for path in map(Path, paths):
            with replacing(path) as temporary:
                figure.savefig(temporary, format=path.suffix[1:])


def legend_keys(figure: Figure) -> dict[str, Artist]:
    return {
        label: handle
        for axes in _all_axes(figure)
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }


def _all_axes(figure: Figure) -> list[Any]:
    return [each for axes in figure.axes for each in (axes, *axes.child_axes)]
