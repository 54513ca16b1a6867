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
    Py_ssize_t widths[MAX_WIDTH]  # those that paths can have, rising
    Py_ssize_t count


cdef void open_queues(Queues* queues, Py_ssize_t widest) noexcept nogil:
    cdef Py_ssize_t width = 0
    memset(queues, 0, sizeof(Queues))
    while width < widest:
        width = width_above(width)
        queues.widths[queues.count] = width
        queues.count += 1


cdef inline void enqueue(Queues* queues, Path* path) noexcept nogil:
    if finished(path):
        return
    cdef Queue* queue = &queues.by_width[path.width]
    if queue.length:
        queue.back.behind = path
    else:
        queue.front = path
    queue.back, path.behind = path, NULL
    queue.length += 1


cdef bint muster(Queues* queues, Crew* crew, Py_ssize_t least) noexcept nogil:
    """Take `least` paths or more from the widest queue that fills a crew, or else the longest."""
    cdef Py_ssize_t i, size
    crew.size = 0
    for i in range(queues.count):
        size = min(queues.by_width[queues.widths[i]].length, LANES)
        if size >= crew.size:
            crew.size, crew.width = size, queues.widths[i]
    if crew.size < least:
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
        # A lone crew mostly waits on itself, so a second one is worth taking even part full.
        count = 0
        while count < CREWS and muster(queues, crews + count, 1 if count < 2 else LANES):
            board(crews + count)
            count += 1
        if count == 0:
            return 0
        take_turn(crews, count)
        for i in range(count):
            for lane in range(crews[i].size):
                alight(crews + i, lane)
                enqueue(queues, crews[i].paths[lane])


def run_batch(
    const Scheme[::1] schemes, const Window[::1] windows, uint64_t seed, const int64_t[::1] paths,
    const double[:, ::1] held_shocks, const double[:] p0, const double[:] dx,
    const double[:] sigma, const int64_t[::1] rows, double[:, ::1] prices,
):
    """Fill the given rows of `prices`."""
    cdef Py_ssize_t i, row, count = rows.shape[0], widest = 0, floats = 0
    for i in range(count):
        widest = max(widest, width_at(&windows[rows[i]], 0))
        floats += floats_needed(&windows[rows[i]])
    if widest > MAX_WIDTH:
        raise ValueError(f"A window of {widest} cells is wider than a crew can hold.")

    cdef size_t size = CREWS * sizeof(Crew) + count * sizeof(Path) + floats * sizeof(float)
    cdef void* memory = allocate(sizeof(Floats) + size)
    cdef Crew* crews = <Crew*>((<size_t>memory // sizeof(Floats) + 1) * sizeof(Floats))  # aligned
    cdef Path* everyone = <Path*>(crews + CREWS)
    cdef float* cells = <float*>(everyone + count)
    cdef Queues queues
    try:
        with nogil:
            open_queues(&queues, widest)
            for i in range(count):
                path, row = everyone + i, rows[i]
                path.scheme, path.window = &schemes[row], &windows[row]
                path.key = key_of(seed, paths[row])
                path.prices, path.bars = &prices[row, 0], prices.shape[1] - 1
                path.origin, path.dx, path.sigma = p0[row], dx[row], sigma[row]
                path.held_shocks = NULL
                if held_shocks is not None:
                    path.held_shocks = &held_shocks[row, 0]
                begin(path, cells)
                cells += floats_needed(path.window)
                enqueue(&queues, path)
            serve(&queues, crews)
    finally:
        free(memory)
