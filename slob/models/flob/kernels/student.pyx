# The costly sum in flob's Student-t log-likelihood. Each lane holds a bar.

from libc.math cimport sqrt
from libc.string cimport memcpy

from slob.models.kernels.elementary cimport exponential, logarithm
from slob.models.kernels.lanes cimport LANES, ZEROS, FloatLanes, lanes

cdef enum:
    BARS_A_SUM = 256  # are added in float32, before their sum joins a float64 total

cdef struct StudentRow:
    float root_D, a, bounce, k
    float over_scale  # 1 / (sigma · √dof)

cdef struct StudentBars:
    const float* moves
    const float* returns
    const float* flip
    const float* log_volatility
    const float* log_busyness


cdef inline FloatLanes load_bars(const float* values, Py_ssize_t count) noexcept nogil:
    """Load up to LANES numbers, and leave zeros after them."""
    cdef FloatLanes loaded = ZEROS
    memcpy(&loaded, values, count * sizeof(float))
    return loaded


cdef inline FloatLanes student_terms(
    StudentRow row, StudentBars bars, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    """Return log(1 + t²/dof) for `count` bars, where t is the error over its scale."""
    cdef FloatLanes log_volatility = load_bars(bars.log_volatility + first, count)
    cdef FloatLanes error = (
        load_bars(bars.returns + first, count)
        - row.bounce * load_bars(bars.flip + first, count)
        - row.root_D * load_bars(bars.moves + first, count) * exponential(row.a * log_volatility))
    cdef FloatLanes scaled = error * row.over_scale * exponential(
        -log_volatility - row.k * load_bars(bars.log_busyness + first, count))
    cdef FloatLanes square = scaled * scaled, rounded = 1 + square
    # The second term restores what rounding took from a small square, which a large dof magnifies.
    return logarithm(rounded) + (square - (rounded - 1)) / rounded


def sum_student_terms(
    const double[:] D, const double[:] a, const double[:] bounce, const double[:] sigma,
    const double[:] k, const double[:] dof, const float[:, ::1] moves, const float[::1] returns,
    const float[::1] flip, const float[::1] log_volatility, const float[::1] log_busyness,
    double[::1] totals,
):
    """Add up log(1 + t²/dof) over the bars, where t is a return's error over its scale.

    Parameters
    ----------
    D, a, bounce, sigma, k, dof : float64 arrays of shape (n_rows,), in
        The parameters of flob's returns.
    moves : float32 array of shape (n_rows, n_bars), in
        The books' moves, in units of √D.
    returns, flip, log_volatility, log_busyness : float32 arrays of shape (n_bars,), in
        The log returns, and what the tape says of each.
    totals : float64 array of shape (n_rows,), out
        The sums. One is NaN if a term is beyond the range of float32.
    """
    cdef Py_ssize_t i, block, vector, first, count, lane, length = moves.shape[1]
    cdef StudentRow row
    cdef StudentBars bars
    cdef FloatLanes partial
    bars.returns, bars.flip = &returns[0], &flip[0]
    bars.log_volatility, bars.log_busyness = &log_volatility[0], &log_busyness[0]
    with nogil:
        for i in range(moves.shape[0]):
            row.root_D, row.a, row.bounce, row.k = sqrt(D[i]), a[i], bounce[i], k[i]
            row.over_scale = 1 / (sigma[i] * sqrt(dof[i]))
            bars.moves, totals[i] = &moves[i, 0], 0
            for block in range((length + BARS_A_SUM - 1) // BARS_A_SUM):
                first, partial = block * BARS_A_SUM, ZEROS
                count = min(BARS_A_SUM, length - first)
                for vector in range(count // LANES):
                    partial += student_terms(row, bars, first + vector * LANES, LANES)
                if count % LANES:
                    partial += student_terms(
                        row, bars, first + count - count % LANES, count % LANES)
                for lane in range(LANES):
                    totals[i] += lanes(&partial)[lane]
