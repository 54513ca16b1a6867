# Elementary functions of vectors, to float32 accuracy.

cdef inline Floats even_series(Floats q) noexcept nogil:
    """cosh x at q = x², and cos x at q = -x², for |x| up to π/2."""
    return 1 + q * (<float>(1 / 2.) + q * (<float>(1 / 24.) + q * (<float>(1 / 720.) + q * (
        <float>(1 / 40320.) + q * <float>(1 / 3628800.)))))


cdef inline Floats odd_series(Floats q) noexcept nogil:
    """Likewise sinh(x)/x and sin(x)/x."""
    return 1 + q * (<float>(1 / 6.) + q * (<float>(1 / 120.) + q * (<float>(1 / 5040.) + q * (
        <float>(1 / 362880.) + q * <float>(1 / 39916800.)))))


cdef inline Floats logarithm(Floats x) noexcept nogil:
    """Of a positive x = 2^power · m, with m within a factor √2 of 1."""
    cdef Ints power = (<Ints>x - 0x3F3504F3) >> 23
    cdef Floats m = <Floats>(<Words>x - (<Words>power << 23))
    cdef Floats s = (m - 1) / (m + 1), q = s * s
    return to_floats(power) * <float>0.69314718 + s * (
        2 + q * (<float>(2 / 3.) + q * (<float>(2 / 5.) + q * <float>(2 / 7.))))


cdef inline Floats exponential(Floats x) noexcept nogil:
    """Of x = power · log 2 + rest, with x clipped to what float32 can hold."""
    x = clip(x, 80)
    # Adding 1.5 · 2^23 leaves the nearest integer in the lowest bits.
    cdef Ints power = <Ints>(x * <float>1.44269504 + <float>12582912.) - 0x4B400000
    cdef Floats rest = x - to_floats(power) * <float>0.69314718, q = rest * rest
    return <Floats>(<Words>(even_series(q) + rest * odd_series(q)) + (<Words>power << 23))
