//! Dot products with baseline NEON: a register takes 8 dimensions of one row.

use std::arch::aarch64::*;

use fearless_simd::prelude::*;
use fearless_simd::{Neon, i8x16, i32x4, i32x16, kernel};

use super::{Codes, Dot, ROWS};
use crate::signature::record::STEP;

impl Dot for Neon {
    type Simd = Self;

    #[inline(always)]
    fn simd(self) -> Self {
        self
    }

    #[inline(always)]
    fn dots(self, codes: &Codes, one: &[u8], other: &[u8]) -> i32x16<Self> {
        let ([a, b], [c, d]) = (
            signed_dots(self, codes, one),
            signed_dots(self, codes, other),
        );
        a.combine(b).combine(c.combine(d)) + i32x16::load_array_ref(self, &codes.excess)
    }
}

kernel!(
    /// NEON multiplies signed bytes, so the bias comes off first.
    #[inline]
    fn signed_dots(simd: Neon, codes: &Codes, image: &[u8]) -> [i32x4<Neon>; 2] {
        let image = image.as_chunks::<STEP>().0;
        let mut sums = [vdupq_n_s32(0); ROWS];
        for (bytes, step) in image.iter().zip(&codes.steps[..image.len()]) {
            let values = vreinterpretq_s8_u64(vdupq_n_u64(
                u64::from_le_bytes(*bytes) ^ 0x8080_8080_8080_8080,
            ));
            for (sums, rows) in sums
                .as_chunks_mut::<2>()
                .0
                .iter_mut()
                .zip(step.0.as_chunks::<16>().0)
            {
                let rows: int8x16_t = i8x16::load_array_ref(simd, rows).into();
                sums[0] = vpadalq_s16(sums[0], vmull_s8(vget_low_s8(rows), vget_low_s8(values)));
                sums[1] = vpadalq_s16(sums[1], vmull_high_s8(rows, values));
            }
        }
        let [a, b, c, d, e, f, g, h] = sums;
        [
            vpaddq_s32(vpaddq_s32(a, b), vpaddq_s32(c, d)).simd_into(simd),
            vpaddq_s32(vpaddq_s32(e, f), vpaddq_s32(g, h)).simd_into(simd),
        ]
    }
);
