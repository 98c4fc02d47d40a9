//! Dot products with AVX2: a register takes 4 dimensions of all 8 rows.

use std::arch::x86_64::*;

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, i8x32, i32x8, i32x16, kernel};

use super::{Codes, Dot, ROWS};
use crate::signature::record::STEP;

impl Dot for Avx2 {
    type Simd = Self;

    #[inline(always)]
    fn simd(self) -> Self {
        self
    }

    /// Four products meet in each 16-bit sum, and the image's side of each is up to 255. So their
    /// codes may add up to 128, of which rounding takes 2.
    fn scale(self, vector: &[f32]) -> f32 {
        let sums = vector.chunks(STEP).flat_map(|step| {
            [0, 2].map(|lane| {
                [0, 1, 4, 5]
                    .iter()
                    .filter_map(|at| step.get(lane + at))
                    .map(|value| value.abs())
                    .sum::<f32>()
            })
        });
        sums.fold(0.0, f32::max) / 126.0
    }

    fn position(self, row: usize, dimension: usize, _width: usize) -> usize {
        (dimension / 4 * ROWS + row) * 4 + dimension % 4
    }

    #[inline(always)]
    fn dots(self, codes: &Codes, one: &[u8], other: &[u8]) -> i32x16<Self> {
        dots(self, codes, one, other)
    }

    #[inline(always)]
    fn prefetch(self, bytes: &[u8]) {
        prefetch(self, bytes);
    }
}

kernel!(
    #[inline]
    fn dots(simd: Avx2, codes: &Codes, one: &[u8], other: &[u8]) -> i32x16<Avx2> {
        let (one, other) = (one.as_chunks::<STEP>().0, other.as_chunks::<STEP>().0);
        let mut sums = [_mm256_setzero_si256(); 2];
        for ((one, other), step) in one.iter().zip(other).zip(&codes.steps[..one.len()]) {
            let low = i8x32::from_slice(simd, &step.0[..32]).into();
            let high = i8x32::from_slice(simd, &step.0[32..]).into();
            for (sum, bytes) in sums.iter_mut().zip([one, other]) {
                let [first, second]: [i32; 2] = bytemuck::cast(*bytes);
                let products = _mm256_add_epi16(
                    _mm256_maddubs_epi16(_mm256_set1_epi32(first), low),
                    _mm256_maddubs_epi16(_mm256_set1_epi32(second), high),
                );
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(products, _mm256_set1_epi16(1)));
            }
        }
        let (one, other): (i32x8<_>, i32x8<_>) = (sums[0].simd_into(simd), sums[1].simd_into(simd));
        one.combine(other)
    }
);

kernel!(
    #[inline]
    fn prefetch(_simd: Avx2, bytes: &[u8]) {
        _mm_prefetch::<_MM_HINT_T0>(bytes.as_ptr().cast());
    }
);
