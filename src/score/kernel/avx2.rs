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

    /// Eight products meet in each 16-bit sum, and the image's side of each is up to 255. So the
    /// codes of one sign may add up to 128, of which rounding takes 4.
    fn scale(self, vector: &[f32]) -> f32 {
        let mut greatest = 0.0f32;
        for values in vector.chunks(2 * STEP) {
            let mut sums = [0.0; 4];
            for (dimension, value) in values.iter().enumerate() {
                sums[dimension & 2 | usize::from(*value < 0.0)] += value.abs();
            }
            greatest = sums.into_iter().fold(greatest, f32::max);
        }
        greatest / 124.0
    }

    fn position(self, row: usize, dimension: usize) -> usize {
        (dimension / 4 * ROWS + row) * 4 + dimension % 4
    }

    #[inline(always)]
    fn dots(self, codes: &Codes, one: &[u8], other: &[u8]) -> i32x16<Self> {
        dots(self, codes, one).combine(dots(self, codes, other))
    }

    #[inline(always)]
    fn prefetch(self, bytes: &[u8]) {
        prefetch(self, bytes);
    }
}

kernel!(
    #[inline]
    fn dots(simd: Avx2, codes: &Codes, image: &[u8]) -> i32x8<Avx2> {
        let rows: &[[i8; 4 * ROWS]] = bytemuck::cast_slice(&codes.steps[..image.len() / STEP]);
        let words = &image.as_chunks::<4>().0[..rows.len()];
        let sum = |words: &[[u8; 4]], rows: &[[i8; 4 * ROWS]]| {
            let mut narrow = _mm256_setzero_si256();
            for (word, rows) in words.iter().zip(rows) {
                let word = _mm256_set1_epi32(i32::from_le_bytes(*word));
                let rows = i8x32::load_array_ref(simd, rows).into();
                narrow = _mm256_add_epi16(narrow, _mm256_maddubs_epi16(word, rows));
            }
            _mm256_madd_epi16(narrow, _mm256_set1_epi16(1))
        };
        let ((words, last_words), (rows, last_rows)) =
            (words.as_chunks::<4>(), rows.as_chunks::<4>());
        let mut wide = sum(last_words, last_rows);
        for (words, rows) in words.iter().zip(rows) {
            wide = _mm256_add_epi32(wide, sum(words, rows));
        }
        wide.simd_into(simd)
    }
);

kernel!(
    #[inline]
    fn prefetch(_simd: Avx2, bytes: &[u8]) {
        _mm_prefetch::<_MM_HINT_T0>(bytes.as_ptr().cast());
    }
);
