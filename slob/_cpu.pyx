"""What this x86 processor and its operating system support."""

cdef extern from *:
    bint AVX2 """(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))"""
    bint AVX512 """(__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")
                    && __builtin_cpu_supports("avx512bw"))"""


def vector_extensions():
    return [name for name, present in (("avx2", AVX2), ("avx512", AVX512)) if present]
