# One implicit step of flob's books, with a set of parameters in each lane.
#
# Let h be half the price's speed. Across the inner face of a band, asks move inwards at the rate
# e + h and outwards at e − h, where e = √(c² + h²) and c is the diffusion over the gap. For bids
# the two rates change places. Their product is c² either way, so the two sides' tridiagonal systems
# have the same pivots, and share every square root and division. The last band is the exception,
# because orders cross its outer face. That changes the next pivot by under 4e-6 of itself, so the
# shared pivots go on from the mean of the two sides.
#
# `sweep_inwards` eliminates from the far end, which gives the volume traded at the price and its
# derivative without the densities. It runs for each trial of h. `sweep_outwards` substitutes back,
# once a bar. A slope is a derivative by h.

from slob.models.flob.kernels.bands cimport BANDS, BOOKS, FAST, SLOW
from slob.models.kernels.lanes cimport ZEROS, FloatLanes, square_root

cdef struct Sides:
    FloatLanes ask, bid

cdef struct Band:
    FloatLanes width, c_squared
    FloatLanes retention  # width · (1 + nu): the diagonal, less the exchange with the neighbours
    FloatLanes deposit  # the volume that the source adds in a bar
    Sides volume  # what the band holds after the last bar, plus the deposit
    # What the last inward sweep left:
    FloatLanes e, over_e, over_pivot
    FloatLanes pivot_growth  # the derivative of the pivot's log
    Sides reaching, reaching_slope  # the volume, plus what the bands beyond pass inwards

cdef struct Books:
    Band bands[BANDS][BOOKS]

cdef struct Passed:  # the volume that the bands eliminated so far pass inwards
    Sides volume, slope

cdef struct Trade:  # the asks consumed less the bids consumed
    FloatLanes net, net_slope


cdef inline Passed eliminate_last(Band* band, FloatLanes h) noexcept nogil:
    """Eliminate the last band, beyond which the density is level."""
    cdef Passed passed
    cdef FloatLanes e = square_root(band.c_squared + h * h), over_e = 1 / e
    cdef FloatLanes ask = 1 / (band.retention + (e - h)), bid = 1 / (band.retention + (e + h))
    band.e, band.over_e = e, over_e
    band.over_pivot, band.pivot_growth = (ask + bid) * <float>0.5, ZEROS
    passed.volume.ask = (e + h) * ask * band.volume.ask
    passed.volume.bid = (e - h) * bid * band.volume.bid
    passed.slope.ask = passed.volume.ask * over_e * (1 + (e - h) * ask)
    passed.slope.bid = -passed.volume.bid * over_e * (1 + (e + h) * bid)
    return passed


cdef inline void factorise(Band* band, const Band* outer, FloatLanes h) noexcept nogil:
    """Work out the exchange and the pivot of the band inside `outer`."""
    band.e = square_root(band.c_squared + h * h)
    band.over_e = 1 / band.e
    # The grouping leaves one multiply-add between each division and the next.
    band.over_pivot = 1 / (
        (band.retention + band.e + outer.e) - outer.c_squared * outer.over_pivot)
    band.pivot_growth = band.over_pivot * (
        h * (band.over_e + outer.over_e)
        + outer.c_squared * (outer.over_pivot * outer.pivot_growth))


cdef inline Passed eliminate(Band* band, Passed passed, FloatLanes h) noexcept nogil:
    """Eliminate one more band, and keep in it what the outward sweep needs."""
    cdef FloatLanes ask_share = (band.e + h) * band.over_pivot
    cdef FloatLanes bid_share = (band.e - h) * band.over_pivot
    cdef FloatLanes ask = band.volume.ask + passed.volume.ask
    cdef FloatLanes bid = band.volume.bid + passed.volume.bid
    band.reaching.ask, band.reaching.bid, band.reaching_slope = ask, bid, passed.slope
    passed.volume.ask, passed.volume.bid = ask_share * ask, bid_share * bid
    passed.slope.ask = ask_share * (passed.slope.ask + ask * (band.over_e - band.pivot_growth))
    passed.slope.bid = bid_share * (passed.slope.bid - bid * (band.over_e + band.pivot_growth))
    return passed


cdef inline Trade sweep_inwards(Books* books, FloatLanes h) noexcept nogil:
    """Return what both books would trade in the next bar, if the price moved by 2h."""
    cdef Passed fast = eliminate_last(&books.bands[BANDS - 1][FAST], h)
    cdef Passed slow = eliminate_last(&books.bands[BANDS - 1][SLOW], h)
    cdef Trade trade
    cdef Py_ssize_t j, book
    # One book's divisions run while the other's are awaited. Each loop fits in the registers.
    for j in range(BANDS - 2, -1, -1):
        for book in range(BOOKS):
            factorise(&books.bands[j][book], &books.bands[j + 1][book], h)
    for j in range(BANDS - 2, -1, -1):
        fast = eliminate(&books.bands[j][FAST], fast, h)
        slow = eliminate(&books.bands[j][SLOW], slow, h)
    trade.net = (fast.volume.ask - fast.volume.bid) + (slow.volume.ask - slow.volume.bid)
    trade.net_slope = (fast.slope.ask - fast.slope.bid) + (slow.slope.ask - slow.slope.bid)
    return trade


cdef inline void refill(Band* band, Sides density) noexcept nogil:
    """Give a band its new densities, and the next bar's deposit."""
    band.volume.ask = band.width * density.ask + band.deposit
    band.volume.bid = band.width * density.bid + band.deposit


cdef inline Sides substitute(
    Band* band, Sides inner, FloatLanes h, FloatLanes change
) noexcept nogil:
    """Update a band from the densities of its inner neighbour, and return its own."""
    cdef FloatLanes e = band.e + h * change * band.over_e, new_h = h + change
    cdef FloatLanes over_pivot = band.over_pivot - band.over_pivot * (change * band.pivot_growth)
    cdef Sides density
    density.ask = over_pivot * (
        band.reaching.ask + change * band.reaching_slope.ask + (e - new_h) * inner.ask)
    density.bid = over_pivot * (
        band.reaching.bid + change * band.reaching_slope.bid + (e + new_h) * inner.bid)
    refill(band, density)
    return density


cdef inline void substitute_last(Band* band, Sides inner, FloatLanes h) noexcept nogil:
    """Update the last band, whose two sides have different pivots."""
    cdef FloatLanes e = square_root(band.c_squared + h * h)
    cdef Sides density
    density.ask = (band.volume.ask + (e - h) * inner.ask) / (band.retention + (e - h))
    density.bid = (band.volume.bid + (e + h) * inner.bid) / (band.retention + (e + h))
    refill(band, density)


cdef inline void sweep_outwards(Books* books, FloatLanes h, FloatLanes change) noexcept nogil:
    """End the bar at h + change, from an inward sweep at h and its derivatives.

    The error is of second order in the change, as that of Newton's last step is.
    """
    cdef Sides fast, slow
    cdef Py_ssize_t j
    fast.ask = fast.bid = slow.ask = slow.bid = ZEROS
    for j in range(BANDS - 1):
        fast = substitute(&books.bands[j][FAST], fast, h, change)
        slow = substitute(&books.bands[j][SLOW], slow, h, change)
    substitute_last(&books.bands[BANDS - 1][FAST], fast, h + change)
    substitute_last(&books.bands[BANDS - 1][SLOW], slow, h + change)
