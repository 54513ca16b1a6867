"""Seeds. Random numbers belong to a purpose and an index, never to a thread or a rank."""

import secrets
import zlib

import numpy as np

from slob.errors import require_count


def choose_seed(seed: int | None) -> int:
    if seed is None:
        return secrets.randbits(32)
    require_count("seed", seed, 0, 2**63 - 1)
    return int(seed)


def derive_seed(seed: int, purpose: str, index: int = 0) -> int:
    sequence = np.random.SeedSequence(seed, spawn_key=(zlib.crc32(purpose.encode()), index))
    return int(sequence.generate_state(1, np.uint64)[0]) >> 1


def generator(seed: int, purpose: str, index: int = 0) -> np.random.Generator:
    return np.random.default_rng(derive_seed(seed, purpose, index))
