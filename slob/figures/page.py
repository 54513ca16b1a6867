"""Sections of text, tables and charts as one HTML page that needs no other file."""

import base64
import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import jinja2
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from slob.arrays import Tree
from slob.figures.chart import Chart, StyledFigure, legend_keys
from slob.figures.style import styled
from slob.results.tables import Flag, Table

PIXELS = 96  # an inch, in CSS


@dataclass(frozen=True)
class Findings:
    sentences: Sequence[str]


@dataclass(frozen=True)
class Commands:
    lines: Sequence[str]


Part = str | Table | Chart | Findings | Commands


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]


def render(title: str, lead: Sequence[Part], sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("slob.figures", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["drawn"] = _drawn
    for kind in (Table, Chart, Findings, Commands, Flag):
        environment.tests[kind.__name__] = kind.__instancecheck__
    sections = [section for section in sections if section.parts]
    page = environment.get_template("page.html")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
        return page.render(title=title, lead=lead, sections=sections)


def _drawn(chart: Chart) -> Tree:
    """Each panel is a picture of its own, so that a narrow window stacks them at full size."""
    panels = []
    keys: dict[str, Artist] = {}
    for panel in chart.panels:
        figure = Chart([panel], "", chart.size, chart.projection).figure(legend=False)
        axes = figure.axes[0]
        words = filter(None, (axes.get_title("left"), axes.get_xlabel(), axes.get_ylabel()))
        panels.append({"source": _source(figure), "words": "; ".join(words) or chart.caption})
        keys |= legend_keys(figure)
    return {
        "panels": panels,
        "legend": {label: _source(_swatch(handle)) for label, handle in keys.items()},
        "width": round(PIXELS * chart.size[0]),
        "height": round(PIXELS * chart.size[1]),
    }


def _swatch(handle: Artist) -> Figure:
    with styled():
        figure = StyledFigure((0.3, 0.16))
        figure.legend([handle], [""], loc="center", handletextpad=0, borderpad=0)
    return figure


def _source(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", dpi=150, metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
