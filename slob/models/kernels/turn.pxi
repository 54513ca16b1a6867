# The batch engine's step: the master equation, and a move of the window to follow the price.

cdef inline void fill_ghosts(Crew* crew, Floats* book, Floats price) noexcept nogil:
    cdef Py_ssize_t j, low, high
    cdef Floats near = 2 * crew.rho, far = crew.rho * crew.rho, steady, tilt
    for j in range(GHOSTS):
        low, high = -crew.width - 1 - j, crew.width + j
        steady, tilt = crew.ghosts[j].steady, price * crew.ghosts[j].tilt
        book[low] = tilt - steady - far * book[low + 2] + near * book[low + 1]
        book[high] = tilt + steady - far * book[high - 2] + near * book[high - 1]


cdef inline void place_weights(Crew* crew, Py_ssize_t step, Ints down, Ints up) noexcept nogil:
    """The three weights go in three of five places, so that the step also moves the window."""
    cdef Floats right = crew.right[step], left = crew.left[step]
    cdef Floats keep = 1 - crew.decay - (right + left)
    cdef Ints still = ~(down | up)
    crew.weights[0] = only(down, right)
    crew.weights[1] = only(down, keep) + only(still, right)
    crew.weights[2] = only(down, left) + only(still, keep) + only(up, right)
    crew.weights[3] = only(still, left) + only(up, keep)
    crew.weights[4] = only(up, left)


cdef inline void prepare(Crew* crew, Py_ssize_t step) noexcept nogil:
    """Find the price after `step` steps, and set up the next one."""
    cdef Floats* book = book_at(crew, step)

    # A step moves the price by less than a cell, so it is among the middle four.
    cdef const Floats* four = book - 2
    cdef Ints down = <Ints>(four[1] <= 0), up = <Ints>(four[2] > 0)
    cdef Floats bid = where(up, four[2], where(down, four[0], four[1]))
    cdef Floats ask = where(up, four[3], where(down, four[1], four[2]))
    cdef Floats shift = to_floats(down - up), fraction = bid / (bid - ask) - <float>0.5
    cdef Floats price = shift + fraction
    crew.prices[step] = crew.moved + price
    if step == TURN:
        return

    crew.moved += shift
    fill_ghosts(crew, book, price)
    place_weights(crew, step, down, up)
    cdef Floats x = 2 * crew.steepness * fraction
    crew.price_cosh, crew.price_sinh = even_series(x * x), x * odd_series(x * x)


cdef inline Floats stencil(const Floats* w, const Floats* cell) noexcept nogil:
    cdef const Floats* u = cell - 2
    return w[0] * u[0] + w[1] * u[1] + w[2] * u[2] + w[3] * u[3] + w[4] * u[4]


cdef inline void take_step(Crew* crew, Py_ssize_t step) noexcept nogil:
    """tanh(a ∓ b) = (sinh 2a ∓ sinh 2b) / (cosh 2a + cosh 2b): mirrored cells share a division."""
    cdef const Floats* old = book_at(crew, step)
    cdef Floats* new = book_at(crew, step + 1)
    cdef Floats[5] w  # a copy, which can stay in registers
    cdef Floats even = crew.price_cosh, odd = crew.price_sinh, inverse
    cdef Py_ssize_t j
    for j in range(5):
        w[j] = crew.weights[j]
    for j in range(crew.width):
        inverse = 1 / (even + crew.cosh[j])
        new[j], new[-1 - j] = (stencil(w, old + j) + (odd - crew.sinh[j]) * inverse,
                               stencil(w, old - 1 - j) + (odd + crew.sinh[j]) * inverse)


cdef void take_turn(Crew* crews, Py_ssize_t count) noexcept nogil:
    """Crews step in rotation, so that one's arithmetic fills the waits of another."""
    cdef Py_ssize_t i, step
    for step in range(TURN):
        for i in range(count):
            prepare(crews + i, step)
        for i in range(count):
            take_step(crews + i, step)
    for i in range(count):
        prepare(crews + i, TURN)
