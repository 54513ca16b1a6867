# The batch engine's schedule. A path waits in the queue for its width, takes a turn in a crew,
# and queues again. Its width depends on its own history alone, and so do its prices.

from libc.stdlib cimport free
from libc.string cimport memset

cdef enum:
    CREWS = 4

cdef struct Queue:
    Path* front
    Path* back
    Py_ssize_t length

cdef struct Queues:
    Queue by_width[MAX_WIDTH + 1]
    Py_ssize_t widths[MAX_WIDTH]  # those in use
    Py_ssize_t count, served


cdef void open_queues(Queues* queues, Py_ssize_t widest) noexcept nogil:
    memset(queues, 0, sizeof(Queues))
    cdef Py_ssize_t width = 0
    while width < widest:
        width = rounded_width(width)
        queues.widths[queues.count] = width
        queues.count += 1


cdef inline void enqueue(Queues* queues, Path* path) noexcept nogil:
    cdef Queue* queue = &queues.by_width[path.width]
    if queue.length:
        queue.back.behind = path
    else:
        queue.front = path
    queue.back = path
    queue.length += 1


cdef bint muster(Queues* queues, Crew* crew, bint must_fill) noexcept nogil:
    """Take a crew from the widest queue that fills one, or else from the longest."""
    cdef Py_ssize_t i, size
    crew.size = 0
    for i in range(queues.count):
        size = min(queues.by_width[queues.widths[i]].length, LANES)
        if size >= crew.size:
            crew.size, crew.width = size, queues.widths[i]
    if crew.size < (LANES if must_fill else 1):
        return False
    cdef Queue* queue = &queues.by_width[crew.width]
    for i in range(crew.size):
        crew.paths[i], queue.front = queue.front, queue.front.behind
    queue.length -= crew.size
    return True


cdef int serve(Queues* queues, Crew* crews) except -1 nogil:
    """Give turns until every path is done."""
    cdef Py_ssize_t i, lane, count
    while True:
        count = 0
        while count < CREWS and muster(queues, crews + count, count > 1):
            count += 1
        if count == 0:
            return 0
        take_turn(crews, count)
        for i in range(count):
            for lane in range(crews[i].size):
                alight(crews + i, lane)
                if crews[i].paths[lane].bar <= crews[i].paths[lane].bars:
                    enqueue(queues, crews[i].paths[lane])


def run_batch(
    const Scheme[::1] schemes, const Window[::1] windows, uint64_t seed, const int64_t[::1] paths,
    const double[:, ::1] held_drifts, const double[:] p0, const double[:] dx,
    const double[:] sigma, const int64_t[::1] rows, double[:, ::1] prices,
):
    """Fill the given rows of `prices`."""
    cdef Py_ssize_t i, row, widest = 0, floats = 0
    for row in rows:
        widest = max(widest, width_at(&windows[row], 0))
        floats += 3 * width_at(&windows[row], 0) + GHOSTS + 1
    if widest > MAX_WIDTH:
        raise ValueError(f"A window of {widest} cells is wider than a crew can hold.")

    cdef size_t size = CREWS * sizeof(Crew) + rows.shape[0] * sizeof(Path) + floats * sizeof(float)
    cdef void* memory = allocate(size + sizeof(Floats))
    cdef Crew* crews = <Crew*>((<size_t>memory // sizeof(Floats) + 1) * sizeof(Floats))
    cdef Path* path = <Path*>(crews + CREWS)
    cdef float* cells = <float*>(path + rows.shape[0])
    cdef Queues queues
    try:
        with nogil:
            open_queues(&queues, widest)
            for i in range(rows.shape[0]):
                row = rows[i]
                memset(path, 0, sizeof(Path))
                path.scheme, path.window = &schemes[row], &windows[row]
                path.key = key_of(seed, paths[row])
                if held_drifts is not None:
                    path.held_drifts = &held_drifts[row, 0]
                path.prices, path.bars = &prices[row, 0], prices.shape[1] - 1
                path.origin, path.dx, path.sigma, path.bar = p0[row], dx[row], sigma[row], 1
                path.prices[0] = p0[row]
                path.width = width_at(path.window, 0)
                path.book, path.far.steady = cells + path.width, cells + 2 * path.width
                cells += 3 * path.width + GHOSTS + 1
                tabulate_far_field(path)
                reset(path, path.scheme.start, 0)
                enqueue(&queues, path)
                path += 1
            serve(&queues, crews)
    finally:
        free(memory)
