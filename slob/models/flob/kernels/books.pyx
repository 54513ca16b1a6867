# flob's two books, driven by a net flow. Each lane holds one row's parameters and books.

from libc.stdlib cimport free

from slob.allocation cimport allocate_aligned
from slob.models.flob.kernels.bands cimport (
    BANDS, BOOKS, FAST, Rest, Shape, at_rest, distance, gap, shape_of, width,
)
from slob.models.flob.kernels.guess cimport Guess, Nodes, first_guess, place_nodes
from slob.models.flob.kernels.newton cimport Root, find_root
from slob.models.flob.kernels.sweep cimport Band, Books, sweep_outwards
from slob.models.kernels.elementary cimport exponential
from slob.models.kernels.lanes cimport LANES, ZEROS, FloatLanes, lanes

FLOB_BANDS = BANDS

cdef struct DrivenBooks:
    Books books
    Nodes nodes


cdef void start_at_rest(
    Books* books, Py_ssize_t lane, double nu, double mu, double J, double J_slow
) noexcept nogil:
    """Put one row's books, at rest, in a lane."""
    cdef Shape shape
    cdef Rest rest
    cdef Band* band
    cdef Py_ssize_t book, j
    for book in range(BOOKS):
        shape = shape_of(book, nu, mu)
        rest = at_rest(shape, J if book == FAST else J_slow)
        for j in range(BANDS):
            band = &books.bands[j][book]
            lanes(&band.width)[lane] = width(j)
            lanes(&band.c_squared)[lane] = (shape.diffusion / gap(j)) ** 2
            lanes(&band.retention)[lane] = width(j) * (1 + shape.nu)
            lanes(&band.deposit)[lane] = width(j) * rest.source[j]
            lanes(&band.volume.ask)[lane] = width(j) * (rest.density[j] + rest.source[j])
            lanes(&band.volume.bid)[lane] = lanes(&band.volume.ask)[lane]


def drive_books(
    const double[:] nu, const double[:] mu, const double[:] J, const double[:] J_slow,
    const double[:] b, const double[:, :] flow, const double[:] log_activity, float tolerance,
    float[:, ::1] moves,
):
    """Find the price's move in each bar, for books that start at rest and trade flow / activity^b.

    Parameters
    ----------
    nu, mu : float64 arrays of shape (n_rows,), in
        The fast book's cancellation rate, and the steepness of its source in units of 1/√D.
    J, J_slow : float64 arrays of shape (n_rows,), in
        What each book trades in a bar at rest.
    b : float64 array of shape (n_rows,), in
        The power of the activity.
    flow : float64 array of shape (n_rows, n_bars), in
        Buys less sells in each bar.
    log_activity : float64 array of shape (n_bars,), in
        The log of the activity before each bar.
    tolerance : float, in
        The relative size of Newton's last step. A move's error is of the order of its square.
    moves : float32 array of shape (n_rows, n_bars), out
        The moves in units of √D. A row is NaN from any bar at which no move was found.
    """
    cdef DrivenBooks* driven = <DrivenBooks*>allocate_aligned(sizeof(DrivenBooks))
    cdef Py_ssize_t group, first, used, lane, bar
    cdef Py_ssize_t[LANES] rows
    cdef FloatLanes power = ZEROS, net = ZEROS, move
    cdef Guess guess
    cdef Root root
    with nogil:
        for group in range((moves.shape[0] + LANES - 1) // LANES):
            first = group * LANES
            used = min(LANES, moves.shape[0] - first)
            for lane in range(LANES):
                rows[lane] = first + min(lane, used - 1)  # spare lanes repeat the last row
                start_at_rest(
                    &driven.books, lane,
                    nu[rows[lane]], mu[rows[lane]], J[rows[lane]], J_slow[rows[lane]])
                lanes(&power)[lane] = -b[rows[lane]]
            place_nodes(&driven.nodes, &driven.books)
            for bar in range(moves.shape[1]):
                for lane in range(LANES):
                    lanes(&net)[lane] = flow[rows[lane], bar]
                net = net * exponential(power * <float>log_activity[bar])
                guess = first_guess(&driven.nodes, &driven.books, net)
                root = find_root(&driven.books, net, guess.still, guess.size, tolerance)
                sweep_outwards(&driven.books, root.h, root.change)
                move = 2 * (root.h + root.change)
                for lane in range(used):
                    moves[first + lane, bar] = lanes(&move)[lane]
    free(driven)


def rest_books(
    const double[:] nu, const double[:] mu, const double[:] J, const double[:] J_slow,
    double[::1] distances, double[::1] widths, double[:, :, ::1] densities,
):
    """Find one side of each book at rest.

    Parameters
    ----------
    nu, mu, J, J_slow : float64 arrays of shape (n_rows,), in
        As in `drive_books`.
    distances, widths : float64 arrays of shape (FLOB_BANDS,), out
        Each band's distance from the price and its width, in units of √D.
    densities : float64 array of shape (n_rows, 2, FLOB_BANDS), out
        The volume for each √D of distance, in the fast book and then in the slow one.
    """
    cdef Py_ssize_t row, book, j
    cdef Rest rest
    with nogil:
        for j in range(BANDS):
            distances[j], widths[j] = distance(j), width(j)
        for row in range(densities.shape[0]):
            for book in range(BOOKS):
                rest = at_rest(
                    shape_of(book, nu[row], mu[row]), J[row] if book == FAST else J_slow[row])
                for j in range(BANDS):
                    densities[row, book, j] = rest.density[j]
