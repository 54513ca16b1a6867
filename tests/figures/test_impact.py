import numpy as np
import pytest

import slob
from slob.figures.impact import charts


def impact(**options):
    return slob.impact("svlob", alpha=0, seed=1, quiet=True, **options)


def test_the_charts_draw_the_results_numbers():
    result = impact(share=[0.1, 3], bars=5, side="sell")
    peaks = [order["peak"]["mean"] for order in result.orders]
    drawn = {
        name: {line.get_label(): line.get_data() for line in chart.figure().axes[0].lines}
        for name, chart in charts(result).items()
    }
    assert drawn["time"]["sell 300%"][1].min() == peaks[1]
    np.testing.assert_allclose(drawn["size"]["peak"], [[10, 300], np.abs(peaks)])
    laws = [abs(order["square_root_law"]) for order in result.orders]
    np.testing.assert_allclose(drawn["size"]["square-root law"][1], laws)
    assert "limit without cancellation" in drawn["size"]
    # The book is one lattice's, without the extrapolation to dx = 0.
    x, density = drawn["book"]["bar 5"]
    assert np.interp(0, -density, x) == pytest.approx(peaks[1], rel=0.05)


@pytest.mark.parametrize("options", [{"size": 0, "bars": 1}, {"schedule": [1, -1], "after": 0}])
def test_the_report_of_an_odd_order_has_its_table_and_charts(tmp_path, options):
    impact(out=tmp_path / "impact.h5", **options)
    page = slob.report(tmp_path / "impact.h5", tmp_path / "impact.html").read_text()
    assert "cost a unit" in page and "Impact against time" in page and "eats into it" in page
