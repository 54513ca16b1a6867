# The first guess of each bar's h, which is half the price's speed.
#
# At a fixed h, what the books trade is a weighted sum of their volumes. The weights are worked out
# once, for h = 0 and for a few nodes ±h. Each bar then costs a few sums and no division, and a
# power law through the two nearest nodes gives the guess.

from slob.models.flob.kernels.bands cimport BANDS, BOOKS
from slob.models.flob.kernels.newton cimport find_root
from slob.models.flob.kernels.sweep cimport Band, Books, sweep_inwards
from slob.models.kernels.lanes cimport (
    ZEROS, FloatLanes, IntLanes, absolute, clip, only, signed_as, to_floats, to_integers, where,
)

cdef enum:
    NODES = 3
    ONE_AS_BITS = 0x3F800000

cdef struct Weights:  # of one band
    FloatLanes still  # on the asks less the bids, at h = 0
    FloatLanes even[NODES]  # on the asks less the bids, for the part of the trade that is even in h
    FloatLanes odd[NODES]  # on the asks plus the bids, for the part that is odd

cdef struct Nodes:
    FloatLanes log_size[NODES]
    Weights weights[BANDS][BOOKS]

cdef struct Guess:
    FloatLanes still  # what the books trade at h = 0
    FloatLanes size  # of h


cdef inline FloatLanes rough_log(FloatLanes x) noexcept nogil:
    """Return 2^23 · log₂ x for a positive x, as its bits give it. It is exact at powers of 2."""
    return to_floats(<IntLanes>x) - <float>ONE_AS_BITS


cdef inline FloatLanes rough_exp(FloatLanes x) noexcept nogil:
    """Invert `rough_log`. The result lies between 2^-30 and 2^30, even if x is NaN."""
    return <FloatLanes>(to_integers(clip(x, 30 << 23)) + <int>ONE_AS_BITS)


cdef inline FloatLanes unless_tiny(FloatLanes weight) noexcept nogil:
    """Zero a weight before it can become subnormal, which some processors multiply slowly."""
    return only(<IntLanes>(weight > <float>1e-15), weight)


cdef inline void place_nodes(Nodes* nodes, Books* books) noexcept nogil:
    """Put the nodes where books at rest meet a small, a usual and a large flow.

    A band's weight is the product of the shares that it and each band inside it pass inwards.
    """
    cdef FloatLanes size = ZEROS + 1, flow = ZEROS + <float>0.03, ask, bid
    cdef Band* band
    cdef Py_ssize_t node, book, j
    for node in range(NODES):
        size = find_root(books, flow, ZEROS, size, 0.01).h  # which leaves the pivots at that h
        nodes.log_size[node] = rough_log(size)
        flow = flow * 8
        for book in range(BOOKS):
            ask = bid = ZEROS + <float>0.5
            for j in range(BANDS - 1):
                band = &books.bands[j][book]
                ask = unless_tiny(ask * (band.e + size) * band.over_pivot)
                bid = unless_tiny(bid * (band.e - size) * band.over_pivot)
                nodes.weights[j][book].even[node] = ask + bid
                nodes.weights[j][book].odd[node] = ask - bid
            band = &books.bands[BANDS - 1][book]  # whose exchange by diffusion is negligible
            ask = ask * 2 * size / band.retention
            nodes.weights[BANDS - 1][book].even[node] = ask
            nodes.weights[BANDS - 1][book].odd[node] = ask
    sweep_inwards(books, ZEROS)
    for book in range(BOOKS):
        ask = ZEROS + 1
        for j in range(BANDS - 1):
            ask = unless_tiny(ask * books.bands[j][book].e * books.bands[j][book].over_pivot)
            nodes.weights[j][book].still = ask
        nodes.weights[BANDS - 1][book].still = ZEROS


cdef inline Guess first_guess(
    const Nodes* nodes, const Books* books, FloatLanes flow
) noexcept nogil:
    """Guess the size of h at which the books trade that flow."""
    cdef FloatLanes even[NODES]
    cdef FloatLanes odd[NODES]
    cdef FloatLanes log_excess[NODES]
    cdef FloatLanes still = ZEROS, difference, total, wanted, log_wanted, log_size, between
    cdef const Weights* weights
    cdef Guess guess
    cdef Py_ssize_t node, book, j
    for node in range(NODES):
        even[node] = odd[node] = ZEROS
    for j in range(BANDS):
        for book in range(BOOKS):
            weights = &nodes.weights[j][book]
            difference = books.bands[j][book].volume.ask - books.bands[j][book].volume.bid
            total = books.bands[j][book].volume.ask + books.bands[j][book].volume.bid
            still += weights.still * difference
            for node in range(NODES):
                even[node] += weights.even[node] * difference
                odd[node] += weights.odd[node] * total
    wanted = flow - still
    log_wanted = rough_log(absolute(wanted))
    for node in range(NODES):
        log_excess[node] = rough_log(odd[node] + signed_as(even[node] - still, wanted))
    log_size = nodes.log_size[0] + (log_wanted - log_excess[0])  # below the nodes the power is 1
    for node in range(NODES - 1):
        between = nodes.log_size[node] + (log_wanted - log_excess[node]) * (
            (nodes.log_size[node + 1] - nodes.log_size[node])
            / (log_excess[node + 1] - log_excess[node]))
        log_size = where(<IntLanes>(log_wanted > log_excess[node]), between, log_size)
    guess.still, guess.size = still, only(<IntLanes>(wanted != 0), rough_exp(log_size))
    return guess
