"""A calibration of flob: its response to the flow, the price that it explains, and its book.

    python analysis/flow.py RUN.h5

Writes each figure beside that file, as PDF and PNG.
"""

import sys
from pathlib import Path

from slob.figures import flow
from slob.results.load import load_finished
from slob.results.run import Run

path = Path(sys.argv[1])
for name, chart in flow.charts(load_finished(path, Run)).items():
    chart.save(*(path.with_name(f"{path.stem}-{name}.{ending}") for ending in ("pdf", "png")))
