# One row of returns in scratch memory, with its moments and autocorrelations.

cimport cython

cdef extern from *:
    ctypedef double* doubles "double* __restrict"

cdef enum:
    SHORT_LAGS = 6  # lags 0 to 5

# A series whose variance is below this, in units of the mean |r|, is constant but for rounding.
cdef double FLAT = 1e-26
cdef double TINY = 1e-300  # stands in for a scale of zero


cdef double[:, ::1] scratch(Py_ssize_t rows, Py_ssize_t length):
    """Rows of zeros that each start on a cache line, and have room past `length` for short lags."""
    cdef Py_ssize_t width = (length + SHORT_LAGS) // 8 * 8 + 8
    memory = np.zeros(rows * width + 8)
    return memory[-memory.ctypes.data % 64 // 8:][:rows * width].reshape(rows, width)


@cython.final
cdef class Series:
    """r, |r| and r², each centred, with r in units of its mean size so that no power overflows."""

    cdef double[:, ::1] memory
    cdef double* plain
    cdef double* sizes
    cdef double* squares
    cdef Py_ssize_t n
    cdef double mean, mean_abs, std, kurtosis

    def __cinit__(self, Py_ssize_t n):
        self.n, self.memory = n, scratch(3, n)
        self.plain = &self.memory[0, 0]
        self.sizes = &self.memory[1, 0]
        self.squares = &self.memory[2, 0]

    cdef bint load(self, const double* returns) noexcept nogil:
        """False if a return is not finite."""
        cdef doubles plain = self.plain, sizes = self.sizes, squares = self.squares
        cdef Py_ssize_t t, n = self.n
        cdef double x, total = 0, size = 0, square = 0, second = 0, fourth = 0
        memcpy(plain, returns, n * sizeof(double))
        for t in range(n):
            size += fabs(plain[t])
        if not isfinite(size):
            return False
        self.mean_abs = size / n

        # Sums are taken about the first return, which leaves a constant series exactly flat.
        cdef double unit = max(self.mean_abs, TINY), scale = 1 / unit, first = plain[0] * scale
        size = 0
        for t in range(n):
            x = plain[t] * scale
            total += x - first
            size += fabs(x) - fabs(first)
            square += (x - first) * (x + first)
        cdef double mean = first + total / n
        size, square = fabs(first) + size / n, first * first + square / n

        for t in range(n):
            x = plain[t] * scale
            plain[t], sizes[t], squares[t] = x - mean, fabs(x) - size, x * x - square
            x = plain[t] * plain[t]
            second += x
            fourth += x * x
        self.mean, self.std, self.kurtosis = mean * unit, 0, 0
        if second > FLAT * n:
            self.std = unit * sqrt(second / (n - 1))
            self.kurtosis = n * fourth / second / second - 3
        return True


cdef double dot(const double* x, const double* y, Py_ssize_t n) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t t
    for t in range(n):
        total += x[t] * y[t]
    return total


cdef double autocorrelation(const double* x, Py_ssize_t n, Py_ssize_t lag) noexcept nogil:
    """Of a centred series; zero if it is flat."""
    cdef double squares = dot(x, x, n)
    return dot(x, x + lag, n - lag) / squares if squares > FLAT * n and lag < n else 0


cdef void short_correlations(
    const double* x, Py_ssize_t n, double* acf, double* pacf
) noexcept nogil:
    """At all the short lags in one pass, of a centred series that is followed by zeros."""
    cdef double[SHORT_LAGS] sums = [0, 0, 0, 0, 0, 0]
    cdef Py_ssize_t t, lag, j
    for t in range(n):
        for lag in range(SHORT_LAGS):
            sums[lag] += x[t] * x[t + lag]
    for lag in range(SHORT_LAGS):
        acf[lag] = sums[lag] / sums[0] if sums[0] > FLAT * n else 0

    cdef double[SHORT_LAGS] weights, earlier
    cdef double unexplained = 1, rest
    for lag in range(1, SHORT_LAGS):  # the Durbin-Levinson recursion
        rest = acf[lag]
        for j in range(1, lag):
            earlier[j] = weights[j]
            rest -= weights[j] * acf[lag - j]
        pacf[lag] = weights[lag] = rest / unexplained
        unexplained *= 1 - pacf[lag] * pacf[lag]
        for j in range(1, lag):
            weights[j] -= pacf[lag] * earlier[lag - j]


cdef double share_of_zeros(const double* x, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t t, zeros = 0
    for t in range(n):
        zeros += x[t] == 0
    return <double>zeros / n
