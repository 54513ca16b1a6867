import json
import shlex
from dataclasses import replace

import numpy as np
import pytest

import slob
from slob.cli.main import run as main
from slob.models.flob.tape import read_tape

QUICK = {"draws": 16, "seed": 1, "quiet": True}


def test_a_draw_is_the_difference_of_two_passes_through_the_books(flob_run):
    run, schedule = slob.load(flob_run), np.array([300.0, 0, 600, -100])
    result = slob.impact(run, schedule=schedule, after=30, **QUICK)
    tape, starts = read_tape(run.data.for_model()), result.outcome.moves.start
    assert (starts // 25).tolist() == list(range(16))
    for draw in (0, 15):
        v = {name: each[draw] for name, each in run.posterior.items()}
        looped = tape[np.arange(starts[draw] - 6000, starts[draw] + 34) % 400]
        extra = np.pad(schedule, (6000, 30)) / run.settings.fixed["mean_volume"]
        books = {"nu": v["nu"], "mu": v["steepness"], "J": v["J"], "J_slow": v["J_slow"]}
        pushed, left = (
            slob.book_moves(flow / looped.activity ** v["b"], **books)
            for flow in (looped.flow + extra, looped.flow)
        )
        path = np.cumsum(v["D"] ** 0.5 * looped.volatility ** v["a"] * (pushed - left))[5999:]
        wanted = run.data.prices[-1] * np.expm1(path[result.times.astype(int)])
        np.testing.assert_allclose(result.paths[draw, 0], wanted, atol=0.01 * wanted.max())


def test_sizes_are_in_the_datas_units_and_shares_are_of_its_volume(flob_run, signed_bars):
    size = 0.1 * 20 * signed_bars.volume[1:201].mean()
    (by_share,) = slob.impact(flob_run, share=0.1, bars=20, **QUICK).orders
    result = slob.impact(flob_run, size=[size, -size, 0, 9 * size], bars=20, threads=1, **QUICK)
    buy, sell, nothing, huge = result.orders
    assert (by_share["size"], buy["share"]) == pytest.approx((size, 0.1))
    assert by_share["peak"] == pytest.approx(buy["peak"], rel=1e-4)
    assert 0 < buy["permanent"]["mean"] <= buy["peak"]["mean"] < huge["peak"]["mean"]
    assert sell["peak"]["mean"] == pytest.approx(-buy["peak"]["mean"], rel=0.25)
    assert nothing["peak"] == {"mean": 0, "q05": 0, "q95": 0}
    flows = signed_bars.signed_flow[1:].rolling(20).sum().dropna().abs()
    assert (buy["rarity"], huge["rarity"]) == pytest.approx(((flows >= size).mean(), 0))
    assert "extrapolation" in result.findings()[1]
    assert "point estimates" in replace(result, is_posterior=False).findings()[1]


def test_it_is_called_what_it_is_and_can_be_made_again(flob_run, tmp_path, capsys, same_result):
    out, again = tmp_path / "a.h5", tmp_path / "b.h5"
    words = f"impact {flob_run} --share 1e-6 5% --bars 5 --after 5 --draws 40 --out {out}".split()
    assert main(words) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert "the move that has gone with such a net flow" in text
    assert text.count("cost") == text.count("not the cost of your own order") == 1
    assert (
        main([*shlex.split(slob.load(out).command)[1:], "--out", str(again), "--threads", "1"]) == 0
    )
    same_result(out, again)
    capsys.readouterr()
    assert main([*words, "--resume", "--json"]) == 0
    first, _ = json.loads(capsys.readouterr().out)["orders"]
    assert first["peak"].keys() == first["permanent"].keys() == {"mean", "q05", "q95"}
    assert "not the cost of your own order" in slob.report(out, tmp_path / "a.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"share": 5}, "write 0.05 or 5%"),
        ({"size": 1e9}, "data's own units"),
        ({"size": 1, "volume": 1000}, "slob cost"),
        ({"size": 1, "after": -1}, "after must be"),
        ({"size": 1, "J": [0.1, 0.2]}, "same length"),
    ],
)
def test_bad_orders_are_refused(options, message, flob_run):
    with pytest.raises(slob.InputError, match=message):
        slob.impact(flob_run, bars=5, **options, **QUICK)
