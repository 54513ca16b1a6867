"""Impact against time and against size, and the book as the largest order eats into it.

For a run of flob, the figures are of the move that has gone with a net flow.

    python analysis/impact.py IMPACT.h5

Writes each figure beside that file, as PDF and PNG.
"""

import sys
from pathlib import Path

from slob.figures import impact, net_flow
from slob.results.impact import Impact
from slob.results.load import load, load_finished
from slob.results.net_flow import NetFlowImpact

path = Path(sys.argv[1])
if isinstance(result := load(path), NetFlowImpact):
    charts = net_flow.charts(result)
else:
    charts = impact.charts(load_finished(result, Impact))
for name, chart in charts.items():
    chart.save(*(path.with_name(f"{path.stem}-{name}.{ending}") for ending in ("pdf", "png")))
