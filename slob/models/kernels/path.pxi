# One path of the batch engine, between its turns in a crew. It keeps only a window: `width`
# cells each side of a middle that lies between two cells and follows the price.

from libc.math cimport INFINITY, exp, floor, sqrt
from libc.stdlib cimport free

cdef enum:
    TURN = 128  # steps that a path takes each time it joins a crew
    GHOSTS = 2  # cells beyond each end of the window that a step reads
    FLOAT32_E_FOLDS = 17

cdef struct Window:  # see slob/models/window.py
    double settled, extra, shrinkage

cdef struct FarField:  # beyond the window, cell j is rho times cell j - 1, plus a steady term
    float rho
    float* steady

cdef struct Path:
    const Scheme* scheme
    const Window* window
    uint64_t key
    const double* held_drifts  # over sigma, one for each bar; NULL if the drift is drawn at each step
    double* prices
    double origin, dx, sigma  # turn cells into prices; the origin slides with held drifts
    Py_ssize_t bars, bar  # the last bar, and the next one to record
    Py_ssize_t step, last_reset, next_reset, resets
    Py_ssize_t width
    double middle
    float* book  # book[0] is the first cell above the middle
    FarField far
    Path* behind  # in its queue


cdef inline Py_ssize_t rounded_width(double cells) noexcept nogil:
    """Round up to one of few widths, so that paths of the same width can fill a crew."""
    cdef Py_ssize_t width = <Py_ssize_t>cells + 1, grain = 2
    while width > 4 * grain + 8:
        grain *= 2
    return (width + grain - 1) & -grain


cdef inline Py_ssize_t width_at(const Window* window, Py_ssize_t age) noexcept nogil:
    return rounded_width(window.settled + max(window.extra - window.shrinkage * age, 0.))


cdef int tabulate_far_field(Path* path) except -1 nogil:
    """From the steady book of the step without drift, whose tails fall by rho a cell."""
    cdef const Scheme* scheme = path.scheme
    cdef double half_diagonal = 1 + scheme.decay / (2 * scheme.hop)
    cdef double rho = half_diagonal - sqrt(half_diagonal * half_diagonal - 1)
    cdef Py_ssize_t j, needed = width_at(path.window, 0) + GHOSTS
    cdef Py_ssize_t last = needed + <Py_ssize_t>(
        FLOAT32_E_FOLDS / max(2 * scheme.steepness, 1 - rho))
    cdef double* source = <double*>allocate((last + 2) * sizeof(double))
    fill_source(source + 1, -1, last, -0.5, scheme.steepness)
    cdef double total = source[last + 1] / (1 - rho)
    for j in range(last, -1, -1):
        total = rho * total + source[j + 1]
        if j <= needed:
            path.far.steady[j] = <float>(total * rho / scheme.hop)
    path.far.rho = <float>rho
    free(source)
    return 0


cdef inline Py_ssize_t step_of_bar(const Path* path, Py_ssize_t bar) noexcept nogil:
    return <Py_ssize_t>(bar * path.scheme.steps_per_bar)


cdef int reset(Path* path, double price, double drift) except -1 nogil:
    """Cut the window out of the steady book around this price, and draw the next wait."""
    cdef const Scheme* scheme = path.scheme
    path.width = width_at(path.window, 0)
    cdef EndlessBook steady
    endless_book(scheme, price, drift, path.width, FLOAT32_E_FOLDS, &steady)
    cdef Py_ssize_t j
    for j in range(-path.width, path.width):
        path.book[j] = <float>steady.cells[j]
    free(steady.memory)
    path.middle = steady.crossing - 0.5

    cdef double wait = scheme.alpha * unit_wait(path.key, path.resets) if scheme.alpha else INFINITY
    path.last_reset = path.step
    path.next_reset = path.step + 1 + <Py_ssize_t>min(wait * scheme.steps_per_bar, 1e15)
    path.resets += 1
    return 0


cdef int take_reset_step(Path* path, double price) except -1 nogil:
    cdef double drift
    if path.held_drifts:
        drift = path.held_drifts[path.step // <Py_ssize_t>path.scheme.steps_per_bar]
    else:
        fill_normals(path.key, DRIFT, path.step, 1, &drift)
    path.step += 1
    return reset(path, price, min(max(path.scheme.kick * drift, -1.), 1.))
