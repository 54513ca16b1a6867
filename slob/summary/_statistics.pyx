"""Statistics of rows of returns.

The compiler may reorder sums here, so that they vectorise, and the order that it picks can depend
on an address. Every sum therefore runs over aligned scratch memory, never over the caller's rows:
a row's answer is then the same, bit for bit, wherever it lies in a batch.
"""

import numpy as np

from libc.math cimport copysign, fabs, isfinite, log, sqrt
from libc.stdlib cimport llabs
from libc.string cimport memcpy, memset

include "slob/summary/_series.pxi"
include "slob/summary/_ks.pxi"
include "slob/summary/_hurst.pxi"
include "slob/summary/_sizes.pxi"
include "slob/summary/_features.pxi"


cdef void correlations(const double* x, Py_ssize_t n, double* out) noexcept nogil:
    cdef double[SHORT_LAGS] acf, pacf
    short_correlations(x, n, acf, pacf)
    out[0], out[1], out[2], out[3] = acf[1], pacf[1], acf[5], pacf[5]


def summarise(const double[:, ::1] returns, const double[::1] ordered, double[:, ::1] out):
    """Fills the rows of `out` that have finite returns. `ordered` is the sorted sample."""
    cdef Py_ssize_t row, n = returns.shape[1]
    cdef Series series = Series(n)
    cdef KolmogorovSmirnov ks = KolmogorovSmirnov(ordered, n)
    with nogil:
        for row in range(returns.shape[0]):
            if not series.load(&returns[row, 0]):
                continue
            out[row, 0], out[row, 1], out[row, 2] = series.mean, series.std, series.kurtosis
            out[row, 3] = ks.statistic(&returns[row, 0])
            correlations(series.plain, n, &out[row, 5])
            correlations(series.squares, n, &out[row, 9])
            correlations(series.sizes, n, &out[row, 13])
            out[row, 4] = hurst(series.plain, n, series.sizes, series.squares)


def facts(const double[:, ::1] returns, double[:, ::1] out):
    """Fills the rows of `out` that have finite returns."""
    cdef Py_ssize_t row, j, n = returns.shape[1]
    cdef int[4] lags = [1, 5, 10, 30]
    cdef Series series = Series(n)
    with nogil:
        for row in range(returns.shape[0]):
            if not series.load(&returns[row, 0]):
                continue
            out[row, 0], out[row, 1], out[row, 2] = series.std, series.mean_abs, series.kurtosis
            out[row, 3] = share_of_zeros(&returns[row, 0], n)
            out[row, 4] = autocorrelation(series.plain, n, 1)
            for j in range(4):
                out[row, 5 + j] = autocorrelation(series.sizes, n, lags[j])
