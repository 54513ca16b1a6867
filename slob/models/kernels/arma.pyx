# The prices and the likelihood of the arma model.

from libc.math cimport exp, log1p, sqrt


def run_arma(
    const double[:] phi, const double[:] theta, const double[:] sigma, const double[:] p0,
    double[:, ::1] normals,
):
    """Turn each row of normals into prices whose log returns are ARMA(1, 1).

    Parameters
    ----------
    phi, theta : float64 arrays of shape (n_paths,), in
        The autoregressive and the moving-average coefficient. |phi| must be below 1.
    sigma : float64 array of shape (n_paths,), in
        The standard deviation of the shocks.
    p0 : float64 array of shape (n_paths,), in
        The first price.
    normals : float64 array of shape (n_paths, n_bars + 1), in and out
        On entry it holds standard normals, of which each row's first draws the stationary start.
        On return it holds p0 and the price at each bar.
    """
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


def filter_arma(
    const double[::1] phi, const double[::1] theta, const double[::1] returns,
    double[::1] squares, double[::1] log_determinants,
):
    """Run the Kalman filter over the returns for each pair of coefficients, with shocks of size 1.

    Parameters
    ----------
    phi, theta : float64 arrays of shape (n_rows,), in
        The autoregressive and the moving-average coefficient. |phi| must be below 1.
    returns : float64 array of shape (n_bars,), in
        The observed log returns.
    squares : float64 array of shape (n_rows,), out
        The sum of the squared errors of the forecasts, each over its variance.
    log_determinants : float64 array of shape (n_rows,), out
        The sum of the logs of those variances.
    """
    cdef Py_ssize_t i, bar
    cdef double forecast, doubt, precision, error, total, logs
    with nogil:
        for i in range(phi.shape[0]):
            # `doubt` is the variance of the true forecast about the filter's.
            doubt = (phi[i] + theta[i]) * (phi[i] + theta[i]) / (1 - phi[i] * phi[i])
            forecast, total, logs, precision = 0, 0, 0, 1
            for bar in range(returns.shape[0]):
                if doubt > 1e-17:  # below this it rounds away, which it soon does
                    precision = 1 / (1 + doubt)
                    logs += log1p(doubt)
                    doubt *= theta[i] * theta[i] * precision
                else:
                    precision = 1
                error = returns[bar] - forecast
                total += error * error * precision
                forecast = phi[i] * returns[bar] + theta[i] * precision * error
            squares[i], log_determinants[i] = total, logs
