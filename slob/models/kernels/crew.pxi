# A crew: LANES paths of the same width, which take a turn of steps side by side.

cdef enum:
    MAX_WIDTH = 256
    MIDDLE = MAX_WIDTH + GHOSTS
    PAIRS = (TURN >> 1) + 1  # of normals for a turn, which may begin in the middle of one

cdef struct Crew:
    Path* paths[LANES]
    Py_ssize_t size, width

    # Fixed for a turn.
    Floats hop, decay, steepness, rho
    Floats far[GHOSTS]  # a ghost's steady term,
    Floats tilt[GHOSTS]  # and how that changes as the price leaves the middle
    Floats cosh[MAX_WIDTH]  # of 2 · steepness · (a cell's distance from the middle)
    Floats sinh[MAX_WIDTH]
    Floats right[TURN]  # the jump probabilities of each step
    Floats left[TURN]

    # What the next step needs.
    Floats weights[5]
    Floats price_cosh, price_sinh  # of 2 · steepness · (the price's distance from the middle)
    Floats moved  # cells that the middle has moved in this turn

    Floats books[2][2 * MIDDLE]  # before and after a step, in turn
    Floats prices[TURN + 1]  # from where the middle was at the start of the turn


cdef inline Floats* book_at(Crew* crew, Py_ssize_t step) noexcept nogil:
    return &crew.books[step & 1][MIDDLE]


cdef void board(Crew* crew) noexcept nogil:
    """Copy the paths into their lanes. Spare lanes repeat the last path."""
    cdef Py_ssize_t lane, j, width = crew.width
    cdef Floats* book = book_at(crew, 0)
    cdef const Path* path
    cdef const float* far
    for lane in range(LANES):
        path = crew.paths[min(lane, crew.size - 1)]
        lanes(&crew.hop)[lane] = <float>path.scheme.hop
        lanes(&crew.decay)[lane] = <float>path.scheme.decay
        lanes(&crew.steepness)[lane] = <float>path.scheme.steepness
        lanes(&crew.rho)[lane] = path.far.rho
        far = path.far.steady + width
        for j in range(GHOSTS):
            lanes(&crew.far[j])[lane] = far[j]
            lanes(&crew.tilt[j])[lane] = (far[j - 1] - far[j + 1]) / 2
        for j in range(-width, width):
            lanes(&book[j])[lane] = path.book[j]
    crew.moved = everywhere(0)


cdef void tabulate_cells(Crew* crew) noexcept nogil:
    cdef Floats q = crew.steepness * crew.steepness
    cdef Floats even = even_series(q), odd = crew.steepness * odd_series(q)
    cdef Floats cell_even = even * even + odd * odd, cell_odd = 2 * even * odd
    cdef Ints growing
    cdef Py_ssize_t j
    for j in range(crew.width):
        crew.cosh[j], crew.sinh[j] = even, odd
        growing = <Ints>(even < <float>1e12)  # stop well after the source is flat
        even, odd = (where(growing, even * cell_even + odd * cell_odd, even),
                     where(growing, odd * cell_even + even * cell_odd, odd))


cdef void draw_jumps(Crew* crew) noexcept nogil:
    """Draw each lane's normals from its own next step on, and make jump probabilities of them."""
    cdef Py_ssize_t lane, k
    if crew.paths[0].held_drifts:
        for k in range(TURN):
            crew.right[k] = crew.left[k] = crew.hop
        return

    cdef Pair key
    cdef Words step
    cdef Floats kick
    for lane in range(LANES):
        path = crew.paths[min(lane, crew.size - 1)]
        set_lane(&key, lane, path.key)
        word_lanes(&step)[lane] = path.step
        lanes(&kick)[lane] = <float>(1.5 * path.scheme.kick)

    # Separate loops keep the chains short enough for the processor to overlap them.
    cdef Pair[PAIRS] bits
    cdef Floats[2 * PAIRS] normals
    cdef Normals pair
    for k in range(PAIRS):
        bits[k] = random_bits(&key, DRIFT, (step >> 1) + <uint32_t>k)
    for k in range(PAIRS):
        pair = box_muller(bits[k])
        normals[2 * k], normals[2 * k + 1] = pair.first, pair.second

    cdef Ints mid_pair = -<Ints>(step & 1U)
    cdef Floats z, even, odd, stay
    for k in range(TURN):
        z = clip(kick * where(mid_pair, normals[k + 1], normals[k]), 1.5)
        even, odd = even_series(z * z), z * odd_series(z * z)
        stay = 1 / (1 + 2 * even)
        crew.right[k], crew.left[k] = stay * (even + odd), stay * (even - odd)


cdef inline void prepare(Crew* crew, Py_ssize_t step) noexcept nogil:
    """Find the price after `step` steps, and set up the next one."""
    cdef Floats* book = book_at(crew, step)

    # A step moves the price by less than a cell, so it is among the middle four.
    cdef const Floats* four = book - 2
    cdef Ints up = positive(four[2]), not_down = positive(four[1])
    cdef Floats bid = where(up, four[2], where(not_down, four[1], four[0]))
    cdef Floats ask = where(up, four[3], where(not_down, four[2], four[1]))
    cdef Floats shift = to_floats(~not_down - up), fraction = bid / (bid - ask) - <float>0.5
    cdef Floats price = shift + fraction
    crew.prices[step] = crew.moved + price
    if step == TURN:
        return
    crew.moved += shift

    cdef Py_ssize_t j, width = crew.width
    cdef Floats low = book[-width], high = book[width - 1]
    for j in range(GHOSTS):
        low = crew.rho * low + (price * crew.tilt[j] - crew.far[j])
        high = crew.rho * high + (price * crew.tilt[j] + crew.far[j])
        book[-width - 1 - j], book[width + j] = low, high

    # The three weights go in three of five places, so that the step also moves the window.
    cdef Floats right = crew.right[step], left = crew.left[step]
    cdef Floats keep = 1 - crew.decay - (right + left)
    cdef Ints down = ~not_down, still = not_down & ~up
    crew.weights[0] = only(down, right)
    crew.weights[1] = only(down, keep) + only(still, right)
    crew.weights[2] = only(down, left) + only(still, keep) + only(up, right)
    crew.weights[3] = only(still, left) + only(up, keep)
    crew.weights[4] = only(up, left)

    cdef Floats x = 2 * crew.steepness * fraction
    crew.price_cosh, crew.price_sinh = even_series(x * x), x * odd_series(x * x)


cdef inline Floats stencil(const Floats* w, const Floats* cell, Floats source) noexcept nogil:
    cdef const Floats* u = cell - 2
    return source + w[0] * u[0] + w[1] * u[1] + w[2] * u[2] + w[3] * u[3] + w[4] * u[4]


cdef inline void take_step(Crew* crew, Py_ssize_t step) noexcept nogil:
    """tanh(a ∓ b) = (sinh 2a ∓ sinh 2b) / (cosh 2a + cosh 2b): mirrored cells share a division."""
    cdef const Floats* old = book_at(crew, step)
    cdef Floats* new = book_at(crew, step + 1)
    cdef Floats[5] w
    cdef Py_ssize_t j
    for j in range(5):
        w[j] = crew.weights[j]
    cdef Floats even = crew.price_cosh, odd = crew.price_sinh, near, far
    # Two cells at a time share their loads.
    for j in range(0, crew.width, 2):
        near, far = 1 / (even + crew.cosh[j]), 1 / (even + crew.cosh[j + 1])
        new[j], new[j + 1] = (
            stencil(w, old + j, (odd - crew.sinh[j]) * near),
            stencil(w, old + j + 1, (odd - crew.sinh[j + 1]) * far))
        new[-1 - j], new[-2 - j] = (
            stencil(w, old - 1 - j, (odd + crew.sinh[j]) * near),
            stencil(w, old - 2 - j, (odd + crew.sinh[j + 1]) * far))


cdef void take_turn(Crew* crews, Py_ssize_t count) noexcept nogil:
    """Crews step in rotation, so that one's arithmetic fills the waits of another."""
    cdef Py_ssize_t i, step
    for i in range(count):
        board(crews + i)
        tabulate_cells(crews + i)
        draw_jumps(crews + i)
    for step in range(TURN):
        for i in range(count):
            prepare(crews + i, step)
        for i in range(count):
            take_step(crews + i, step)
    for i in range(count):
        prepare(crews + i, TURN)


cdef int alight(Crew* crew, Py_ssize_t lane) except -1 nogil:
    """Record the lane's bars, and keep its book. Steps taken past a reset are thrown away."""
    cdef Path* path = crew.paths[lane]
    cdef Py_ssize_t j, steps = min(TURN, path.next_reset - 1 - path.step)
    cdef double middle = path.middle - path.scheme.start
    while path.bar <= path.bars:
        j = step_of_bar(path, path.bar) - path.step
        if j > steps:
            break
        if path.held_drifts:
            path.origin += path.sigma * path.held_drifts[path.bar - 1]
        path.prices[path.bar] = path.origin + path.dx * (middle + lanes(&crew.prices[j])[lane])
        path.bar += 1
    path.step += steps
    if path.bar > path.bars:
        return 0
    if path.step + 1 == path.next_reset:
        return take_reset_step(path, path.middle + lanes(&crew.prices[steps])[lane])
    path.middle += lanes(&crew.moved)[lane]
    path.width = width_at(path.window, path.step - path.last_reset)
    cdef const Floats* book = book_at(crew, TURN)
    for j in range(-path.width, path.width):
        path.book[j] = lanes(&book[j])[lane]
    return 0
