# Finds the price's speed at which flob's books trade a bar's net flow. h is half that speed.
#
# What the books trade beyond their trade under a still price is called the excess. It has the sign
# of h, and is close to a power of h: the first for small moves, and up to the second for large
# ones. Newton's method therefore works on the logs of both.

from libc.math cimport NAN

from slob.models.flob.kernels.sweep cimport Books, Trade, sweep_inwards
from slob.models.kernels.lanes cimport (
    ZEROS, FloatLanes, IntLanes, absolute, every, signed_as, square_root, where,
)

cdef enum:
    FREE_TRIALS = 6  # after these, every other trial halves the bracket, in logs
    MAX_TRIALS = 64

cdef struct Root:
    FloatLanes h  # where the last inward sweep was
    FloatLanes change  # Newton's step from there, or NaN if the search failed


cdef inline Root find_root(
    Books* books, FloatLanes flow, FloatLanes still, FloatLanes size, float tolerance
) noexcept nogil:
    """Search from |h| = size, given that the books trade `still` at h = 0.

    A lane is done when Newton's step is within the tolerance, as a share of |h| + 0.1. It then
    keeps its h, so that further sweeps for the other lanes leave its result as it is.
    """
    cdef FloatLanes wanted = flow - still, excess, rise, miss, proposed
    cdef FloatLanes low = ZEROS + <float>1e-12, high = ZEROS + <float>1e12  # the bracket of |h|
    cdef IntLanes done, short, inside
    cdef Trade trade
    cdef Root root
    cdef int trial
    for trial in range(MAX_TRIALS):
        root.h = signed_as(size, wanted)
        trade = sweep_inwards(books, root.h)
        miss = flow - trade.net
        root.change = miss / trade.net_slope
        done = <IntLanes>(absolute(root.change) <= tolerance * (size + <float>0.1))
        # A lane that failed in an earlier bar is NaN, and must not hold up the others.
        if every(done | <IntLanes>(wanted != wanted)):
            break
        short = <IntLanes>(signed_as(miss, wanted) > 0)
        low, high = where(short, size, low), where(short, high, size)
        # This ratio is the Padé form of (wanted / excess)^(1 / power), for the local power.
        excess = trade.net - still
        rise = root.h * trade.net_slope * (wanted + excess)
        proposed = size * (rise + excess * miss) / (rise - excess * miss)
        inside = <IntLanes>(low < proposed) & <IntLanes>(proposed < high)
        if trial >= FREE_TRIALS and trial % 2:
            inside = <IntLanes>ZEROS
        size = where(done, size, where(inside, proposed, square_root(low * high)))
    root.change = where(done, root.change, ZEROS + <float>NAN)
    return root
