//! Dot products with any CPU's 16-bit multiplications: a register takes 8 dimensions of one row.

use fearless_simd::prelude::*;
use fearless_simd::{i8x16, i16x8, i32x4, i32x8, i32x16, u8x16, u64x2};

use super::{Codes, Dot, ROWS, sum_pairs};
use crate::signature::record::STEP;

#[derive(Clone, Copy)]
pub(super) struct Portable<S>(pub S);

impl<S: Simd> Dot for Portable<S> {
    type Simd = S;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }

    #[inline(always)]
    fn dots(self, codes: &Codes, one: &[u8], other: &[u8]) -> i32x16<S> {
        dots(self.0, codes, one).combine(dots(self.0, codes, other))
    }
}

#[inline(always)]
fn dots<S: Simd>(simd: S, codes: &Codes, image: &[u8]) -> i32x8<S> {
    let mut sums = [i32x4::splat(simd, 0); ROWS];
    for (&bytes, step) in image.as_chunks::<STEP>().0.iter().zip(&codes.steps) {
        let bytes: u8x16<S> = u64x2::splat(simd, u64::from_ne_bytes(bytes)).bitcast();
        let values: i16x8<S> = simd.widen_u8x16(bytes).0.bitcast();
        for (sums, rows) in sums
            .as_chunks_mut::<2>()
            .0
            .iter_mut()
            .zip(step.0.as_chunks().0)
        {
            let (first, second) = simd.widen_i8x16(i8x16::load_array_ref(simd, rows));
            sums[0] += simd.pairwise_dot_product_i16x8(first, values);
            sums[1] += simd.pairwise_dot_product_i16x8(second, values);
        }
    }
    let [a, b, c, d, e, f, g, h] = sums;
    let first = sum_pairs(sum_pairs(a, b), sum_pairs(c, d));
    first.combine(sum_pairs(sum_pairs(e, f), sum_pairs(g, h)))
}
