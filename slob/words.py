"""Numbers and counts as they appear in sentences and tables."""

import math


def counted(count: int, noun: str) -> str:
    """Spell a count with its noun, as in "1 path" and "2,000 paths"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(words: list[str]) -> str:
    """Join words as in "D, mu and nu"."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def spell(value: float, digits: int = 4) -> str:
    """Spell a number to that many significant digits, with no exponent if it is merely large."""
    rounded = float(f"{value:.{digits}g}")
    return (
        f"{rounded:,.0f}" if 10 ** min(digits, 4) <= abs(rounded) < 1e12 else f"{value:.{digits}g}"
    )


def as_typed(value: float) -> float:
    """Drop the rounding error that a change of units leaves, so an amount reads as it was typed."""
    return float(f"{value:.14g}")


def known_to(value: float, uncertainty: float) -> str:
    """Spell a number as far as the second significant digit of its uncertainty."""
    if not (0 < uncertainty < math.inf and math.isfinite(value)):
        return spell(value)
    places = 1 - math.floor(math.log10(uncertainty))
    rounded = round(value, places) + 0.0  # never -0
    if -9 <= places <= 6 or not rounded:
        return f"{rounded:,.{min(max(places, 0), 6)}f}"
    return f"{rounded:.{max(math.floor(math.log10(abs(rounded))) + places, 0)}e}"
