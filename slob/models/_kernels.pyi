from enum import IntEnum

import numpy as np

from slob.arrays import Floats, Integers, Singles

FLOB_BANDS: int
MAX_WIDTH: int
TURN: int

class Stream(IntEnum):
    DRIFT = 0
    LOG_VOLATILITY = 2

def draw_normals(seed: int, paths: Integers, stream: Stream, out: Floats) -> None: ...
def draw_waits(seed: int, path: int, out: Floats) -> None: ...
def wander(
    seed: int,
    paths: Integers,
    eta: Floats,
    tau: Floats,
    k: Floats,
    centred: Floats,
    normals: Floats,
) -> None: ...
def bounce_and_stall(
    seed: int, paths: Integers, bounce: Floats, stale: Floats, prices: Floats
) -> None: ...
def round_to_ticks(ticks: Floats, origins: Floats, prices: Floats) -> None: ...
def exponentiate(is_log: Floats, p0: Floats, prices: Floats) -> None: ...
def run_arma(phi: Floats, theta: Floats, sigma: Floats, p0: Floats, normals: Floats) -> None: ...
def filter_arma(
    phi: Floats, theta: Floats, returns: Floats, squares: Floats, log_determinants: Floats
) -> None: ...
def run_exact(
    schemes: np.recarray,
    cells: int,
    walled: bool,
    right: Floats,
    left: Floats,
    resets: Integers,
    reset_drifts: Floats,
    orders: Floats,
    prices: Floats,
    pictured: Integers,
    first_pictured_cell: int,
    pictures: Floats,
) -> None: ...
def run_batch(
    schemes: np.recarray,
    windows: np.recarray,
    seed: int,
    paths: Integers,
    held_shocks: Floats | None,
    p0: Floats,
    dx: Floats,
    sigma: Floats,
    rows: Integers,
    prices: Floats,
) -> None: ...
def drive_books(
    nu: Floats,
    mu: Floats,
    J: Floats,
    J_slow: Floats,
    b: Floats,
    flow: Floats,
    log_activity: Floats,
    tolerance: float,
    moves: Singles,
) -> None: ...
def rest_books(
    nu: Floats,
    mu: Floats,
    J: Floats,
    J_slow: Floats,
    distances: Floats,
    widths: Floats,
    densities: Floats,
) -> None: ...
def sum_student_terms(
    D: Floats,
    a: Floats,
    bounce: Floats,
    sigma: Floats,
    k: Floats,
    dof: Floats,
    moves: Singles,
    returns: Singles,
    flip: Singles,
    log_volatility: Singles,
    log_busyness: Singles,
    totals: Floats,
) -> None: ...
