# The exact two-sample Kolmogorov-Smirnov statistic, in time linear in the sample, with no sort.


@cython.final
cdef class KolmogorovSmirnov:
    """Against one sorted observed sample of m values, for samples of n.

    A histogram gives the gap between the two distribution functions at the edge of each bin, and a
    bound on it inside. Only the few bins whose bound beats the widest gap are searched. Gaps are
    whole numbers, in units of 1 / (n·m), and ties compare as the float64 values do.
    """

    cdef const double[::1] observed
    cdef Py_ssize_t n, m, bins
    cdef double low, scale
    cdef int[::1] bin_of  # each value of the sample
    cdef int[::1] picks  # the places in the sample of the values in searched bins
    cdef int[::1] observed_before, before  # values in lower bins
    cdef int[::1] counts  # in each bin; once summed, whether the bin is searched
    cdef int[:, ::1] landed  # on each observed value: sample values just below it, and equal to it

    def __cinit__(self, const double[::1] observed, Py_ssize_t n):
        cdef Py_ssize_t m = len(observed), tail = m // 50
        self.observed, self.n, self.m = observed, n, m
        self.bins = min(max(m // 4, 2), 16384)
        self.low = observed[tail]
        self.scale = self.bins / max(observed[m - 1 - tail] - self.low, TINY)
        self.bin_of, self.picks = np.empty(max(n, m), np.intc), np.empty(n, np.intc)
        self.observed_before, self.before, self.counts = np.zeros((3, self.bins + 1), np.intc)
        self.landed = np.zeros((m, 2), np.intc)
        self.count(&observed[0], m, &self.observed_before[0])

    cdef void count(self, const double* x, Py_ssize_t n, int* before) noexcept nogil:
        cdef double low = self.low, scale = self.scale, last = self.bins - 1
        cdef int* bin_of = &self.bin_of[0]
        cdef int* counts = &self.counts[0]
        cdef int total = 0
        cdef Py_ssize_t t, b
        memset(counts, 0, self.bins * sizeof(int))
        for t in range(n):
            bin_of[t] = <int>min(max((x[t] - low) * scale, 0.0), last)
        for t in range(n):
            counts[bin_of[t]] += 1
        for b in range(self.bins):
            total += counts[b]
            before[b + 1] = total

    cdef double statistic(self, const double* x) noexcept nogil:
        cdef long long n = self.n, m = self.m, widest = 0
        cdef int* ours = &self.before[0]
        cdef const int* theirs = &self.observed_before[0]
        cdef const int* bin_of = &self.bin_of[0]
        cdef int* searched = &self.counts[0]
        cdef int* picks = &self.picks[0]
        cdef Py_ssize_t t, b, picked = 0, bins = self.bins
        self.count(x, n, ours)
        for b in range(bins):
            widest = max(widest, llabs(ours[b] * m - theirs[b] * n))
        for b in range(bins):
            searched[b] = widest < max(
                ours[b + 1] * m - theirs[b] * n, theirs[b + 1] * n - ours[b] * m
            )
        for t in range(n):  # with no branch, which could not be predicted
            picks[picked] = <int>t
            picked += searched[bin_of[t]]
        for t in picks[:picked]:
            self.land(x[t], theirs[bin_of[t]], theirs[bin_of[t] + 1])
        for b in range(bins):
            if searched[b]:
                widest = max(widest, self.widest_within(theirs[b], theirs[b + 1], ours[b]))
        return <double>widest / (n * m)

    cdef inline void land(self, double x, Py_ssize_t at, Py_ssize_t stop) noexcept nogil:
        """Counts x on the first observed value of its bin that is not below it, if any."""
        cdef const double* observed = &self.observed[0]
        cdef Py_ssize_t span = stop - at
        if span == 0 or observed[stop - 1] < x:
            return
        while span > 1:
            at += span // 2 * (observed[at + span // 2 - 1] < x)
            span -= span // 2
        self.landed[at, <int>(observed[at] == x)] += 1

    cdef long long widest_within(
        self, Py_ssize_t at, Py_ssize_t stop, long long ours
    ) noexcept nogil:
        """The widest gap just below, or at, one bin's observed values. Clears their counts."""
        cdef long long widest = 0
        while at < stop:
            ours += self.landed[at, 0]
            widest = max(widest, ours * self.m - at * self.n)
            ours += self.landed[at, 1]
            self.landed[at, 0] = self.landed[at, 1] = 0
            at += 1
            while at < stop and self.observed[at] == self.observed[at - 1]:
                at += 1
            widest = max(widest, llabs(ours * self.m - at * self.n))
        return widest
