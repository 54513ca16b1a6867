# What svlob adds to the book: wandering volatility, and a tick.

from libc.math cimport exp, expm1, rint, sqrt


def wander(
    uint64_t seed, const int64_t[::1] paths, const double[:] eta, const double[:] tau,
    const double[:] k, double[:, ::1] normals,
):
    """Turn each bar's normal into its shock, the drift over sigma, by exp(h) · activity^k."""
    cdef Py_ssize_t i, bar, block, start, lane, bars = normals.shape[1]
    cdef uint64_t key
    cdef double h = 0, memory, renewal
    cdef double[2 * LANES] shocks
    cdef Floats levels = ZEROS, activity, factor
    cdef Pair bits
    with nogil:
        for i in range(normals.shape[0]):
            key = key_of(seed, paths[i])
            memory, renewal = exp(-1 / tau[i]), sqrt(-expm1(-2 / tau[i]))
            for block in range((bars + LANES - 1) // LANES):
                start = block * LANES
                if block % 2 == 0:
                    fill_normals(key, LOG_VOLATILITY, start, 2 * LANES, shocks)
                for lane in range(LANES):
                    bar = start + lane
                    h = memory * h + renewal * shocks[bar % (2 * LANES)] if bar else shocks[0]
                    lanes(&levels)[lane] = <float>h
                bits = consecutive_bits(key, ACTIVITY, start)
                activity = unit_exponential(bits.low) + <float>1e-9  # never quite zero
                factor = exponential(<float>eta[i] * levels + <float>k[i] * logarithm(activity))
                for lane in range(min(LANES, bars - start)):
                    normals[i, start + lane] *= lanes(&factor)[lane]


def round_to_ticks(const double[:] ticks, double[:, ::1] prices):
    """Round each row to the nearest multiples of its tick, unless that is zero."""
    cdef Py_ssize_t i, bar
    cdef double tick
    with nogil:
        for i in range(prices.shape[0]):
            tick = ticks[i]
            for bar in range(prices.shape[1] if tick else 0):
                prices[i, bar] = rint(prices[i, bar] / tick) * tick
