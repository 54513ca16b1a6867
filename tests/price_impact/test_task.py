import pickle
import subprocess
import sys

import numpy as np

from slob.models.builtin import BUILT_IN
from slob.price_impact.request import request_orders
from slob.price_impact.study import plan_study


def test_a_draws_answer_depends_on_its_number_alone():
    request = request_orders([1, 2], None, 3, "buy", None)
    study = plan_study(BUILT_IN["lob"], request, {"D": [1, 2, 3]}, {}, after=1, draws=None)
    task = study.task(seed=1)
    whole = task.measure(np.arange(study.draws))
    part = pickle.loads(pickle.dumps(task)).measure(np.array([2, 0]))
    assert whole.path.shape == (3, 2, len(study.order.stored_indices))
    np.testing.assert_equal(vars(part), vars(whole[np.array([2, 0])]))


def test_workers_and_readers_import_no_heavy_library():
    code = (
        "import sys, slob.price_impact.task, slob.price_impact.records,"
        "slob.price_impact.statistics;"
        "assert not {'pandas', 'pyarrow', 'scipy', 'h5py'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
