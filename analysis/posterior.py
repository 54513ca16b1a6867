"""A calibration's posterior, its particles and its generations.

    python analysis/posterior.py RUN.h5

Writes each figure beside that file, as PDF and PNG.
"""

import sys
from pathlib import Path

from slob.figures import posterior
from slob.results.load import load_finished
from slob.results.run import Run

path = Path(sys.argv[1])
run = load_finished(path, Run)
charts = {
    "posterior": posterior.marginals(run),
    "particles": posterior.scatter_matrix(run),
    "generations": posterior.progress(run),
}
for name, chart in charts.items():
    chart.save(*(path.with_name(f"{path.stem}-{name}.{ending}") for ending in ("pdf", "png")))
