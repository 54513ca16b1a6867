# SIMD vectors of LANES numbers: FloatLanes of float32, IntLanes of int32 and WordLanes of uint32.
# A lane is one place in a vector. Kernels give each lane a problem of its own, such as a path.
#
# GCC and Clang give these types the ordinary operators on every processor, so kernels read like
# scalar code and cannot fail to vectorise. Cython takes them for scalars, which has three effects:
# - An inexact literal must be written as <float>0.1.
# - A cast between two of these types keeps the bits. `to_floats` converts the values.
# - A comparison, cast to IntLanes, gives a mask: -1 where it is true, and 0 where it is false.

from libc.math cimport sqrtf
from libc.stdint cimport uint32_t

cdef extern from *:
    """
    typedef float FloatLanes __attribute__((vector_size(4 * LANES)));
    typedef int IntLanes __attribute__((vector_size(4 * LANES)));
    typedef unsigned WordLanes __attribute__((vector_size(4 * LANES)));

    #if defined(__clang__) || __GNUC__ >= 9
    #define to_floats(integers) __builtin_convertvector(integers, FloatLanes)
    #define to_integers(floats) __builtin_convertvector(floats, IntLanes)
    #else  /* gcc 8, which Red Hat 8 and its kin ship, lacks that builtin */
    static inline FloatLanes to_floats(IntLanes integers) {
        FloatLanes converted;
        for (int lane = 0; lane < LANES; lane++) converted[lane] = integers[lane];
        return converted;
    }
    static inline IntLanes to_integers(FloatLanes floats) {
        IntLanes converted;
        for (int lane = 0; lane < LANES; lane++) converted[lane] = floats[lane];
        return converted;
    }
    #endif
    """
    enum: LANES  # setup.py sets it to 4, 8 or 16, by the instruction set
    ctypedef float FloatLanes
    ctypedef int IntLanes
    ctypedef unsigned WordLanes

    const FloatLanes ZEROS "(FloatLanes){0}"
    FloatLanes to_floats(IntLanes integers) noexcept nogil
    IntLanes to_integers(FloatLanes floats) noexcept nogil


cdef inline float* lanes(const FloatLanes* vector) noexcept nogil:
    """View a vector as an array of LANES floats."""
    return <float*>vector


cdef inline uint32_t* word_lanes(const WordLanes* vector) noexcept nogil:
    """View a vector as an array of LANES words."""
    return <uint32_t*>vector


cdef inline FloatLanes where(IntLanes mask, FloatLanes chosen, FloatLanes otherwise) noexcept nogil:
    """Take `chosen` in the lanes where the mask is true, and `otherwise` in the rest."""
    return <FloatLanes>(mask & <IntLanes>chosen | ~mask & <IntLanes>otherwise)


cdef inline FloatLanes only(IntLanes mask, FloatLanes x) noexcept nogil:
    """Take x in the lanes where the mask is true, and zero in the rest."""
    return <FloatLanes>(mask & <IntLanes>x)


cdef inline bint every(IntLanes mask) noexcept nogil:
    """Say whether a mask is true in all lanes."""
    cdef WordLanes words = <WordLanes>mask
    cdef uint32_t common = 0xFFFFFFFFU
    cdef Py_ssize_t lane
    for lane in range(LANES):
        common &= word_lanes(&words)[lane]
    return common != 0


cdef inline FloatLanes absolute(FloatLanes x) noexcept nogil:
    """Return the size of each lane."""
    return <FloatLanes>(<WordLanes>x & 0x7FFFFFFFU)


cdef inline FloatLanes signed_as(FloatLanes x, FloatLanes sign) noexcept nogil:
    """Return x, negated in the lanes where `sign` is negative."""
    return <FloatLanes>(<WordLanes>x ^ <WordLanes>sign & 0x80000000U)


cdef inline FloatLanes clip(FloatLanes x, float limit) noexcept nogil:
    """Clip each lane to ±limit.

    Positive floats are ordered as their bits are, and integers have no NaN to slow a comparison.
    """
    cdef WordLanes size = <WordLanes>x & 0x7FFFFFFFU, most = <WordLanes>(ZEROS + limit)
    cdef Py_ssize_t lane
    for lane in range(LANES):
        word_lanes(&size)[lane] = min(word_lanes(&size)[lane], word_lanes(&most)[lane])
    return <FloatLanes>(size | <WordLanes>x & 0x80000000U)


cdef inline FloatLanes square_root(FloatLanes x) noexcept nogil:
    """Return the square root of each lane."""
    cdef Py_ssize_t lane
    for lane in range(LANES):
        lanes(&x)[lane] = sqrtf(lanes(&x)[lane])
    return x
