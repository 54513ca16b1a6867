"""Files that earlier versions wrote keep opening, with the figures that they had then."""

import json
from pathlib import Path

import pytest

import slob
from slob.results.load import KINDS

KEPT = sorted((Path(__file__).parents[1] / "data").glob("format-*/*.h5"))


def assert_holds(found, kept):
    """A later version may add figures, and reword sentences."""
    if isinstance(kept, dict):
        for name in kept.keys() - {"file", "findings"}:
            assert_holds(found[name], kept[name])
    elif isinstance(kept, list):
        for pair in zip(found, kept, strict=True):
            assert_holds(*pair)
    else:
        assert found == pytest.approx(kept)


@pytest.mark.parametrize("path", KEPT, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_kept_file_gives_the_same_figures(path):
    assert_holds(slob.load(path).summary(), json.loads(path.with_suffix(".json").read_text()))


def test_every_kind_is_kept_and_can_be_reported(tmp_path):
    assert {slob.load(path).kind for path in KEPT} == set(KINDS)
    page = slob.report(KEPT, tmp_path / "all.html").read_text()
    assert all(path.name in page for path in KEPT)
