# Random numbers as a pure function of (seed, path, stream, position), so that a path is the same
# in any batch and in either engine.

from libc.math cimport log

cpdef enum Stream:
    DRIFT  # a normal for each step, or for each bar where the drift is held
    WAIT  # an exponential for each reset
    LOG_VOLATILITY  # a normal for each bar
    ACTIVITY  # an exponential for each bar

cdef struct Pair:  # a key, a counter or 64 random bits, in each lane
    Words low, high

cdef struct Normals:
    Floats first, second


cdef inline uint64_t scramble(uint64_t x) noexcept nogil:
    """The finaliser of SplitMix64, which is one to one."""
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ x >> 27) * 0x94D049BB133111EBULL
    return x ^ x >> 31


cdef inline uint64_t key_of(uint64_t seed, int64_t path) noexcept nogil:
    return scramble(scramble(seed + 0x9E3779B97F4A7C15ULL) + <uint64_t>path)


cdef inline void set_lane(Pair* pair, Py_ssize_t lane, uint64_t value) noexcept nogil:
    word_lanes(&pair.low)[lane] = <uint32_t>value
    word_lanes(&pair.high)[lane] = value >> 32


cdef inline Pair mix(Pair x, uint32_t rotation) noexcept nogil:
    x.low += x.high
    x.high = (x.high << rotation | x.high >> (32 - rotation)) ^ x.low
    return x


cdef inline Pair inject(Pair x, Words low, Words high) noexcept nogil:
    x.low += low
    x.high += high
    return x


cdef inline void fill_bits(
    const Pair* key, uint32_t stream, Words position, Pair* bits, Py_ssize_t count
) noexcept nogil:
    """Threefry-2x32 with 13 rounds (Salmon, Moraes, Dror and Shaw, 2011), from `position` on.

    Three passes keep each chain of operations short, so that the processor can overlap several.
    """
    cdef Words a = key.low, b = key.high, c = a ^ b ^ 0x1BD11BDAU
    cdef Pair x
    cdef Py_ssize_t i
    for i in range(count):
        x.low = a + position + <uint32_t>i
        x.high = b + stream
        bits[i] = inject(mix(mix(mix(mix(x, 13), 15), 26), 6), b, c + 1U)
    for i in range(count):
        bits[i] = inject(mix(mix(mix(mix(bits[i], 17), 29), 16), 24), c, a + 2U)
    for i in range(count):
        bits[i] = mix(inject(mix(mix(mix(mix(bits[i], 13), 15), 26), 6), a, b + 3U), 17)


cdef inline Floats unit_exponential(Words bits) noexcept nogil:
    """From the upper 31 bits."""
    return -logarithm((to_floats(<Ints>(bits >> 1)) + <float>0.5) * <float>(0.5 ** 31))


cdef inline Normals box_muller(Pair bits) noexcept nogil:
    """The angle spans half a circle, and the one bit that the radius leaves picks which."""
    cdef Floats radius = square_root(2 * unit_exponential(bits.low))
    cdef Floats angle = to_floats(<Ints>bits.high) * <float>(3.14159265358979 * 0.5 ** 32)
    cdef Normals normals
    normals.first = <Floats>(<Words>radius ^ bits.low << 31) * even_series(-angle * angle)
    normals.second = radius * angle * odd_series(-angle * angle)
    return normals


cdef inline Pair consecutive_bits(uint64_t key, Stream stream, Py_ssize_t first) noexcept nogil:
    """The lanes hold one path's positions first, first + 1, ..."""
    cdef Pair keys, bits
    cdef Words positions = <Words>ZEROS
    cdef Py_ssize_t lane
    for lane in range(LANES):
        set_lane(&keys, lane, key)
        word_lanes(&positions)[lane] = first + lane
    fill_bits(&keys, stream, positions, &bits, 1)
    return bits


cdef void fill_normals(
    uint64_t key, Stream stream, Py_ssize_t first, Py_ssize_t count, double* out
) noexcept nogil:
    """Numbers first, first + 1, ... of a stream. Position i gives numbers 2i and 2i + 1."""
    cdef Py_ssize_t i, start = first - first % 2
    cdef Normals normals
    cdef double[2 * LANES] block
    while start < first + count:
        normals = box_muller(consecutive_bits(key, stream, start // 2))
        for i in range(LANES):
            block[2 * i], block[2 * i + 1] = lanes(&normals.first)[i], lanes(&normals.second)[i]
        for i in range(max(start, first), min(start + 2 * LANES, first + count)):
            out[i - first] = block[i - start]
        start += 2 * LANES


cdef double unit_wait(uint64_t key, Py_ssize_t number) noexcept nogil:
    cdef Pair bits = consecutive_bits(key, WAIT, number)
    return -log((word_lanes(&bits.low)[0] + 0.5) * 0.5 ** 32)


def draw_normals(uint64_t seed, const int64_t[::1] paths, Stream stream, double[:, ::1] out):
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0] if out.shape[1] else 0):
            fill_normals(key_of(seed, paths[i]), stream, 0, out.shape[1], &out[i, 0])


def draw_waits(uint64_t seed, int64_t path, double[::1] out):
    """Exponential, with mean 1."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            out[i] = unit_wait(key_of(seed, path), i)
