from libc.math cimport exp, sqrt


def run_arma(
    const double[:] phi, const double[:] theta, const double[:] sigma, const double[:] p0,
    double[:, ::1] normals,
):
    """Turn each row of normals into prices. The first normal draws the stationary start."""
    cdef Py_ssize_t i, bar
    cdef double forecast, shock, change, level
    with nogil:
        for i in range(normals.shape[0]):
            forecast = sigma[i] * normals[i, 0] * (phi[i] + theta[i]) / sqrt(1 - phi[i] * phi[i])
            level, normals[i, 0] = 0, p0[i]
            for bar in range(1, normals.shape[1]):
                shock = sigma[i] * normals[i, bar]
                change = forecast + shock
                forecast = phi[i] * change + theta[i] * shock
                level += change
                normals[i, bar] = p0[i] * exp(level)
