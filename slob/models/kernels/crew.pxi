# A crew: LANES paths of the same width, which take a turn of steps side by side.

cpdef enum:
    MAX_WIDTH = 256
    TURN = 128  # steps

cdef enum:
    MIDDLE = MAX_WIDTH + GHOSTS
    PAIRS = (TURN >> 1) + 1  # of normals for a turn, which may begin in the middle of one

cdef struct Ghost:
    Floats steady  # its steady term,
    Floats tilt  # and how that changes as the price leaves the middle

cdef struct Crew:
    Path* paths[LANES]
    Py_ssize_t size, width

    # Fixed for a turn.
    Floats decay, steepness, rho
    Ghost ghosts[GHOSTS]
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


cdef inline const Path* path_in(const Crew* crew, Py_ssize_t lane) noexcept nogil:
    """Spare lanes repeat the last path."""
    return crew.paths[min(lane, crew.size - 1)]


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


cdef void hold_jumps(Crew* crew) noexcept nogil:
    cdef Py_ssize_t lane, k
    for lane in range(LANES):
        lanes(&crew.right[0])[lane] = <float>path_in(crew, lane).scheme.hop
    for k in range(TURN):
        crew.right[k] = crew.left[k] = crew.right[0]


cdef void draw_jumps(Crew* crew) noexcept nogil:
    """Draw each lane's normals from its own next step on, and make jump probabilities of them."""
    cdef Py_ssize_t lane, k
    cdef Pair key
    cdef Words step = <Words>ZEROS
    cdef Floats kick = ZEROS
    for lane in range(LANES):
        path = path_in(crew, lane)
        set_lane(&key, lane, path.key)
        word_lanes(&step)[lane] = path.step
        lanes(&kick)[lane] = <float>(1.5 * path.scheme.kick)

    cdef Pair[PAIRS] bits
    cdef Floats[2 * PAIRS] normals
    cdef Normals pair
    fill_bits(&key, DRIFT, step >> 1, bits, PAIRS)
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


cdef void board(Crew* crew) noexcept nogil:
    """Copy the paths into their lanes, and work out what stays fixed for the turn."""
    cdef Py_ssize_t lane, j, width = crew.width
    cdef Floats* book = book_at(crew, 0)
    for lane in range(LANES):
        path = path_in(crew, lane)
        lanes(&crew.decay)[lane] = <float>path.scheme.decay
        lanes(&crew.steepness)[lane] = <float>path.scheme.steepness
        lanes(&crew.rho)[lane] = path.far.rho
        steady = path.far.steady + width
        for j in range(GHOSTS):
            lanes(&crew.ghosts[j].steady)[lane] = steady[j]
            lanes(&crew.ghosts[j].tilt)[lane] = (steady[j - 1] - steady[j + 1]) / 2
        for j in range(-width, width):
            lanes(&book[j])[lane] = path.book[j]
    crew.moved = ZEROS
    tabulate_cells(crew)
    if crew.paths[0].held_shocks:
        hold_jumps(crew)
    else:
        draw_jumps(crew)


cdef int alight(Crew* crew, Py_ssize_t lane) except -1 nogil:
    """Record the lane's bars, and keep its book. Steps taken past a reset are thrown away."""
    cdef Path* path = crew.paths[lane]
    cdef const Floats* book = book_at(crew, TURN)
    cdef Py_ssize_t j
    record(path, TURN, lanes(crew.prices) + lane, LANES)
    if path.step > path.last_reset and not finished(path):
        path.middle += lanes(&crew.moved)[lane]
        path.width = width_at(path.window, path.step - path.last_reset)
        for j in range(-path.width, path.width):
            path.book[j] = lanes(&book[j])[lane]
    return 0
