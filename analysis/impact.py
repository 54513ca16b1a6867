"""Impact against time and against size, and the book as the largest order eats into it.

    python analysis/impact.py IMPACT.h5

Writes each figure beside that file, as PDF and PNG.
"""

import sys
from pathlib import Path

from slob.figures import impact
from slob.results.impact import Impact
from slob.results.load import load_finished

path = Path(sys.argv[1])
for name, chart in impact.charts(load_finished(path, Impact)).items():
    chart.save(*(path.with_name(f"{path.stem}-{name}.{ending}") for ending in ("pdf", "png")))
