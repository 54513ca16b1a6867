# One path of the batch engine, between its turns in a crew. It keeps only a window: `width`
# cells each side of a middle that lies between two cells and follows the price.

from libc.math cimport INFINITY
from libc.stdlib cimport free

cdef struct Window:  # see slob/models/window.py
    double settled, extra, shrinkage

cdef struct Path:
    const Scheme* scheme
    const Window* window
    uint64_t key

    Py_ssize_t step, last_reset, next_reset, resets
    Py_ssize_t width
    double middle
    float* book  # book[0] is the first cell above the middle
    FarField far

    double* prices
    Py_ssize_t bar, bars  # the next one to record, and the last
    double origin, dx  # turn cells into prices
    const double* held_shocks  # one for each bar; NULL if the drift is drawn at each step
    double sigma  # turns a held shock into the drift that slides the origin

    Path* behind  # in its queue


cdef inline bint finished(const Path* path) noexcept nogil:
    return path.bar > path.bars


cdef inline Py_ssize_t width_above(double cells) noexcept nogil:
    """One of few widths, so that paths of the same width can fill a crew."""
    cdef Py_ssize_t width = <Py_ssize_t>cells + 1, grain = 2
    while width > 8 * grain:
        grain *= 2
    return (width + grain - 1) & -grain


cdef inline Py_ssize_t width_at(const Window* window, Py_ssize_t age) noexcept nogil:
    return width_above(window.settled + max(window.extra - window.shrinkage * age, 0.))


cdef inline Py_ssize_t floats_needed(const Window* window) noexcept nogil:
    """For the widest book, and the far field up to one cell past its ghosts."""
    return 3 * width_at(window, 0) + GHOSTS + 1


cdef int reset(Path* path, double price, double drift) except -1 nogil:
    """Cut the window out of the steady book around this price, and draw the next wait."""
    cdef const Scheme* scheme = path.scheme
    cdef EndlessBook steady
    cdef Py_ssize_t j
    path.width = width_at(path.window, 0)
    endless_book(scheme, price, drift, path.width, FLOAT32_E_FOLDS, &steady)
    for j in range(-path.width, path.width):
        path.book[j] = <float>steady.cells[j]
    path.middle = steady.crossing - 0.5
    free(steady.memory)

    cdef double wait = scheme.alpha * unit_wait(path.key, path.resets) if scheme.alpha else INFINITY
    path.last_reset = path.step
    path.next_reset = path.step + 1 + <Py_ssize_t>min(wait * scheme.steps_per_bar, 1e15)
    path.resets += 1
    return 0


cdef int take_reset_step(Path* path, double price) except -1 nogil:
    cdef double shock
    if path.held_shocks:
        shock = path.held_shocks[path.step // <Py_ssize_t>path.scheme.steps_per_bar]
    else:
        fill_normals(path.key, DRIFT, path.step, 1, &shock)
    path.step += 1
    return reset(path, price, min(max(path.scheme.kick * shock, -1.), 1.))


cdef inline int record(
    Path* path, Py_ssize_t steps, const float* moves, Py_ssize_t stride
) except -1 nogil:
    """Go forward by `steps`, or only as far as a reset, and note the bars on the way.

    After i steps the price is moves[i · stride] cells above the middle.
    """
    cdef double middle = path.middle - path.scheme.start
    cdef Py_ssize_t i
    steps = min(steps, path.next_reset - 1 - path.step)
    while not finished(path):
        i = <Py_ssize_t>(path.bar * path.scheme.steps_per_bar) - path.step
        if i > steps:
            break
        if path.held_shocks:
            path.origin += path.sigma * path.held_shocks[path.bar - 1]
        path.prices[path.bar] = path.origin + path.dx * (middle + moves[i * stride])
        path.bar += 1
    path.step += steps
    if path.step + 1 == path.next_reset and not finished(path):
        take_reset_step(path, path.middle + moves[steps * stride])
    return 0


cdef int begin(Path* path, float* memory) except -1 nogil:
    cdef Py_ssize_t widest = width_at(path.window, 0)
    cdef float no_move = 0
    path.book, path.far.steady = memory + widest, memory + 2 * widest
    tabulate_far_field(path.scheme, widest + GHOSTS, &path.far)
    path.prices[0], path.bar = path.origin, 1
    path.step = path.resets = 0
    reset(path, path.scheme.start, 0)
    if path.held_shocks:  # the book rests, with the price on its middle, until the first reset
        record(path, path.next_reset, &no_move, 0)
    return 0
