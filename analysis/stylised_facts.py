"""The data's stylised facts against a calibrated model, or those of a simulation.

    python analysis/stylised_facts.py RUN.h5|SIMULATION.h5

Writes each figure beside that file, as PDF and PNG.
"""

import sys
from pathlib import Path

import slob
from slob.figures import facts

path = Path(sys.argv[1])
series = facts.series_of(slob.load(path))
charts = {"stylised-facts": facts.stylised_facts(series), "returns": facts.histograms(series)}
for name, chart in charts.items():
    chart.save(*(path.with_name(f"{path.stem}-{name}.{ending}") for ending in ("pdf", "png")))
