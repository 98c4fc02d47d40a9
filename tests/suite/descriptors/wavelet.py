"""Prints wavelet.json: small planes and their subbands, as PyWavelets computes them."""

import json

import numpy as np
import pywt


def case(height: int, width: int) -> list[list[list[float]]]:
    """A random plane, then its LL, HL, LH and HH at unit gain and without the padding."""
    plane = np.random.default_rng(height).random((height, width)).round(2)
    ll, (lh, hl, hh) = pywt.dwt2(plane, "bior4.4", mode="reflect")
    low_y, low_x = slice(2, 2 + (height + 1) // 2), slice(2, 2 + (width + 1) // 2)
    high_y, high_x = slice(2, 2 + height // 2), slice(2, 2 + width // 2)
    # Each PyWavelets filter has a gain of the root of 2, and its high-pass the opposite sign.
    bands = [
        ll[low_y, low_x],
        -hl[low_y, high_x],
        -lh[high_y, low_x],
        hh[high_y, high_x],
    ]
    return [plane.tolist(), *((band / 2).round(4).tolist() for band in bands)]


SIZES = [(10, 12), (11, 13), (6, 35), (9, 4), (2, 3)]
print(json.dumps([case(*size) for size in SIZES], separators=(",", ":")))
