# The lattice of flob's two books, and the books at rest on it.
#
# Distances are in units of √D and times are in bars. A band is the stretch of one side of a book
# that one density stands for. Band 0 is nearest to the price.

from libc.math cimport pow, tanh

cdef enum:
    BANDS = 20  # on each side of a book
    BOOKS = 2
    FAST = 0
    SLOW = 1

cdef struct Shape:  # the coefficients of one book's equation
    double diffusion, nu, mu

cdef struct Rest:  # one side of a book at rest, band by band
    double[BANDS] source
    double[BANDS] density


cdef inline double gap(Py_ssize_t band) noexcept nogil:
    """Return the distance from a band's point to the one before, or to the price."""
    return 0.05 * pow(1.5, band)


cdef inline double distance(Py_ssize_t band) noexcept nogil:
    """Return the distance from the price to a band's point, which is the sum of the gaps."""
    return 2 * (gap(band + 1) - gap(0))


cdef inline double width(Py_ssize_t band) noexcept nogil:
    """Return the width of a band."""
    return gap(band) if band == BANDS - 1 else (gap(band) + gap(band + 1)) / 2


cdef inline Shape shape_of(Py_ssize_t book, double nu, double mu) noexcept nogil:
    """Return the coefficients of either book, given those of the fast one."""
    cdef Shape shape
    if book == FAST:
        shape.diffusion, shape.nu, shape.mu = 1, nu, mu
    else:
        shape.diffusion, shape.nu, shape.mu = 30, 0.001, 0.01
    return shape


cdef inline Rest at_rest(Shape shape, double traded) noexcept nogil:
    """Return the steady book under a still price, with the source that trades that much a bar."""
    cdef Rest rest
    cdef double[BANDS] share  # of what reaches a band, the part that goes on towards the price
    cdef double[BANDS] reaching
    cdef double exchange, loss = 0, inflow = 0, inner = 0
    cdef Py_ssize_t j
    for j in range(BANDS - 1, -1, -1):
        exchange = shape.diffusion / gap(j)
        loss += width(j) * shape.nu
        rest.source[j] = tanh(shape.mu * distance(j))
        reaching[j] = inflow + width(j) * rest.source[j]
        share[j] = exchange / (exchange + loss)
        inflow, loss = share[j] * reaching[j], share[j] * loss
    for j in range(BANDS):
        inner = share[j] * (inner + reaching[j] * gap(j) / shape.diffusion)
        rest.density[j] = inner * traded / inflow
        rest.source[j] *= traded / inflow
    return rest
