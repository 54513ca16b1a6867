"""The distance over a grid of two parameters.

    python analysis/surface.py SURFACE.h5

Writes each figure beside that file, as PDF and PNG.
"""

import sys
from pathlib import Path

from slob.figures import surface
from slob.results.load import load_finished
from slob.results.surface import Surface

path = Path(sys.argv[1])
charts = {"distance": surface.distances(load_finished(path, Surface))}
for name, chart in charts.items():
    chart.save(*(path.with_name(f"{path.stem}-{name}.{ending}") for ending in ("pdf", "png")))
