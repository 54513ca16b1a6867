"""Coverage, ranks and recovery, from `slob check`.

    python analysis/check.py CHECK.h5

Writes each figure beside that file, as PDF and PNG.
"""

import sys
from pathlib import Path

from slob.figures import check
from slob.results.check import Check
from slob.results.load import load_finished

path = Path(sys.argv[1])
result = load_finished(path, Check)
charts = {
    "coverage": check.coverage(result),
    "ranks": check.ranks(result),
    "recovery": check.recovery(result),
}
for name, chart in charts.items():
    chart.save(*(path.with_name(f"{path.stem}-{name}.{ending}") for ending in ("pdf", "png")))
