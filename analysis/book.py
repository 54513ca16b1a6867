"""The path and the book of `slob simulate --density`, with an animation of the book as a GIF.

    python analysis/book.py SIMULATION.h5

Writes each figure beside that file, as PDF and PNG.
"""

import sys
from pathlib import Path

from slob.figures import book, facts
from slob.results.load import load_finished
from slob.results.simulation import Simulation

path = Path(sys.argv[1])
simulation = load_finished(path, Simulation)
charts = {
    "path": facts.paths(simulation),
    "first-book": book.first_book(simulation),
    "density-map": book.density_map(simulation),
    "density-surface": book.density_surface(simulation),
}
for name, chart in charts.items():
    chart.save(*(path.with_name(f"{path.stem}-{name}.{ending}") for ending in ("pdf", "png")))
book.save_animation(simulation, path.with_name(f"{path.stem}-book.gif"))
