"""An exact test for primes below 2**63, in a few microseconds at worst."""

import numpy as np

from ..support.kernels import helper, inline

SMALL = 64 * 64  # trial division settles these


@helper
def is_prime(number: int) -> bool:
    """Whether `number` is a prime; no negative number is."""
    divisor = 2
    while divisor * divisor <= number and divisor * divisor < SMALL:
        if number % divisor == 0:
            return False
        divisor += 1
    if number < SMALL:
        return number >= 2
    odd, halvings = number - 1, 0
    while odd % 2 == 0:
        odd, halvings = odd // 2, halvings + 1
    # Numbers are held in Montgomery form, times 2**64, in which a product needs no division.
    inverse = np.uint64(number)
    for _ in range(5):
        inverse *= np.uint64(2) - inverse * np.uint64(number)
    one = np.int64(~np.uint64(0) % np.uint64(number)) + 1
    # Miller-Rabin, which these bases make exact for 64 bits, and the first four for 31.
    for base in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37):
        if base > 7 and number < 2**31:
            break
        square, power, bits = np.int64(0), one, odd
        for _ in range(base):
            square += one - number if square >= number - one else one
        while bits:
            power = _times(power, square, number, inverse) if bits & 1 else power
            square, bits = _times(square, square, number, inverse), bits >> 1
        passed = power == one
        for _ in range(halvings):
            passed |= power == number - one
            power = _times(power, power, number, inverse)
        if not passed:
            return False
    return True


@inline
def _times(a: np.int64, b: np.int64, modulus: int, inverse: np.uint64) -> np.int64:
    multiple = np.uint64(a) * np.uint64(b) * inverse
    product = _upper_half(np.uint64(a), np.uint64(b)) - _upper_half(multiple, np.uint64(modulus))
    return product + modulus if product < 0 else product


@inline
def _upper_half(a: np.uint64, b: np.uint64) -> np.int64:
    """The upper 64 bits of a product."""
    shift, lower = np.uint64(32), np.uint64(2**32 - 1)
    middle = (a >> shift) * (b & lower) + ((a & lower) * (b & lower) >> shift)
    other = (a & lower) * (b >> shift) + (middle & lower)
    return np.int64((a >> shift) * (b >> shift) + (middle >> shift) + (other >> shift))
