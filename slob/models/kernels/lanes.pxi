# Vectors of LANES numbers, one for each path. GCC and Clang give these types the ordinary
# operators on every processor, so kernels read like scalar code and cannot fail to vectorise.
# Cython takes them for scalars: write an inexact literal as <float>0.1, and know that a cast
# between two of them keeps the bits.

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

cdef extern from *:
    """
    typedef float Floats __attribute__((vector_size(4 * LANES)));
    typedef int Ints __attribute__((vector_size(4 * LANES)));
    typedef unsigned Words __attribute__((vector_size(4 * LANES)));
    """
    enum: LANES  # set by the compiler's command line
    ctypedef float Floats
    ctypedef int Ints
    ctypedef unsigned Words

    # The builtin's second argument is a type, which Cython can only pass as a name.
    enum: AS_FLOATS "Floats"
    Floats convert "__builtin_convertvector" (Ints, int) nogil


cdef inline float* lanes(const Floats* vector) noexcept nogil:
    return <float*>vector


cdef inline uint32_t* word_lanes(const Words* vector) noexcept nogil:
    return <uint32_t*>vector


cdef inline Floats everywhere(float value) noexcept nogil:
    cdef Floats vector
    cdef Py_ssize_t lane
    for lane in range(LANES):
        lanes(&vector)[lane] = value
    return vector


cdef inline Floats to_floats(Ints integers) noexcept nogil:
    return convert(integers, AS_FLOATS)


cdef inline Ints positive(Floats x) noexcept nogil:
    """A mask: all bits set where x > 0, which as an integer is -1."""
    return <Ints>(x > 0)


cdef inline Floats where(Ints mask, Floats chosen, Floats otherwise) noexcept nogil:
    return <Floats>(mask & <Ints>chosen | ~mask & <Ints>otherwise)


cdef inline Floats only(Ints mask, Floats x) noexcept nogil:
    return <Floats>(mask & <Ints>x)


cdef inline Floats at_most(Floats x, float limit) noexcept nogil:
    return where(<Ints>(x < limit), x, everywhere(limit))


cdef inline Floats clip(Floats x, float limit) noexcept nogil:
    cdef Ints sign = <Ints>(<Words>x >> 31 << 31)
    return <Floats>(<Ints>at_most(<Floats>(<Ints>x ^ sign), limit) | sign)


cdef inline Floats square_root(Floats x) noexcept nogil:
    cdef Floats root
    cdef Py_ssize_t lane
    for lane in range(LANES):
        lanes(&root)[lane] = sqrtf(lanes(&x)[lane])
    return root
