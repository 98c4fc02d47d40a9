//! Dot products with VNNI: one instruction takes 8 dimensions of all 8 rows.

use std::arch::x86_64::*;

use fearless_simd::prelude::*;
use fearless_simd::{Avx512, i8x64, i32x16, kernel};

use super::{Codes, Dot};
use crate::signature::record::STEP;

impl Dot for Avx512 {
    type Simd = Self;

    #[inline(always)]
    fn simd(self) -> Self {
        self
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
    fn dots(simd: Avx512, codes: &Codes, one: &[u8], other: &[u8]) -> i32x16<Avx512> {
        let (one, other) = (one.as_chunks::<STEP>().0, other.as_chunks::<STEP>().0);
        let mut sums = (_mm512_setzero_si512(), _mm512_setzero_si512());
        for ((one, other), step) in one.iter().zip(other).zip(&codes.steps[..one.len()]) {
            let rows = i8x64::load_array_ref(simd, &step.0).into();
            sums.0 = _mm512_dpbusd_epi32(sums.0, _mm512_set1_epi64(i64::from_le_bytes(*one)), rows);
            sums.1 =
                _mm512_dpbusd_epi32(sums.1, _mm512_set1_epi64(i64::from_le_bytes(*other)), rows);
        }
        // A row's sum is in two neighbouring lanes.
        let (one, other): (i32x16<_>, i32x16<_>) = (sums.0.simd_into(simd), sums.1.simd_into(simd));
        one.unzip_low(other) + one.unzip_high(other)
    }
);

kernel!(
    #[inline]
    fn prefetch(_simd: Avx512, bytes: &[u8]) {
        _mm_prefetch::<_MM_HINT_T0>(bytes.as_ptr().cast());
    }
);
