# The thesis's Hurst exponent.

cdef enum:
    LONGEST_STRIDE = 19
    SHORTEST_FIT = 5


cdef double roughness(const double* y, int n) noexcept nogil:
    """mean |Δy - slope| / mean |y - line|, for the least-squares line through y."""
    cdef double middle = 0.5 * (n - 1), total = 0, moment = 0
    cdef int t
    for t in range(n):
        total += y[t]
        moment += y[t] * t
    cdef double slope = 12 * (moment - total * middle) / n / (<double>n * n - 1)
    cdef double start = total / n - slope * middle
    cdef double moves = 0, sizes = fabs(y[n - 1] - start - slope * (n - 1))
    for t in range(n - 1):
        moves += fabs(y[t + 1] - y[t] - slope)
        sizes += fabs(y[t] - start - slope * t)
    if sizes <= sqrt(FLAT) * n:
        return sqrt(2)  # a straight line has no roughness of its own, so it takes white noise's
    return moves / (n - 1) / (sizes / n)


cdef inline int thin(const double* x, int n, Py_ssize_t stride, doubles out) noexcept nogil:
    """Copies x[::stride], and returns its length."""
    cdef Py_ssize_t t, length = (n - 1) // stride + 1
    for t in range(length):
        out[t] = x[t * stride]
    return <int>length


cdef double hurst(const double* x, int n, double* thinned, double* spare) noexcept nogil:
    """Slopes of log roughness on log stride, over strides 1 to m, averaged over m."""
    cdef double[LONGEST_STRIDE + 1] logs
    cdef const double* y
    cdef int odd, stride, length
    # An even stride halves a shorter one, which vectorises; only odd ones are gathered from x.
    for odd in range(1, LONGEST_STRIDE + 1, 2):
        y, length, stride = x, n, odd
        if odd > 1:
            y, length = spare, thin(x, n, odd, spare)
        logs[stride] = log(roughness(y, length))
        while 2 * stride <= LONGEST_STRIDE:
            length, stride = thin(y, length, 2, thinned), 2 * stride
            y, thinned, spare = thinned, spare, thinned
            logs[stride] = log(roughness(y, length))

    cdef double u, sum_u = 0, sum_v = 0, sum_uu = 0, sum_uv = 0, slopes = 0
    for stride in range(1, LONGEST_STRIDE + 1):
        u = log(stride)
        sum_u += u
        sum_v += logs[stride] - logs[1]
        sum_uu += u * u
        sum_uv += u * (logs[stride] - logs[1])
        if stride >= SHORTEST_FIT:
            slopes += (stride * sum_uv - sum_u * sum_v) / (stride * sum_uu - sum_u * sum_u)
    return slopes / (LONGEST_STRIDE - SHORTEST_FIT + 1)
