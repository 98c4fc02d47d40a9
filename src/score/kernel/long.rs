//! Dot products of one long row, which would leave most lanes of a tile idle. Its codes have 16 bits,
//! so its bounds are a hundred times as tight.

use std::iter::zip;

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, i32x8, i32x16, u8x32};

use super::{Codes, Dot};
use crate::signature::record::peak;
use crate::vision::dot;

/// It has the back end's own [`Dot`], for its SIMD level and its prefetching.
#[derive(Clone, Copy)]
pub(super) struct Long<D>(pub D);

impl<D: Dot> Dot for Long<D> {
    type Simd = D::Simd;

    #[inline(always)]
    fn simd(self) -> D::Simd {
        self.0.simd()
    }

    fn scale(self, vector: &[f32]) -> f32 {
        scale(vector)
    }

    fn put(self, codes: &mut Codes, _row: usize, _dimension: usize, code: i16) {
        codes.long.push(code);
    }

    #[inline(always)]
    fn dots(self, codes: &Codes, one: &[u8], other: &[u8]) -> i32x16<D::Simd> {
        let (simd, [one, other]) = (self.simd(), dots(self.simd(), &codes.long, [one, other]));
        i32x8::splat(simd, one).combine(i32x8::splat(simd, other))
    }

    #[inline(always)]
    fn prefetch(self, bytes: &[u8]) {
        self.0.prefetch(bytes);
    }
}

/// The smallest scale at which the codes of `vector` fit in 16 bits, and their product with any bytes
/// in 32.
#[inline(always)]
pub(crate) fn scale(vector: &[f32]) -> f32 {
    let most_sum = (dot(vector, vector) * vector.len() as f32).sqrt();
    (peak(vector) / 32_000.0).max(most_sum / 8e6)
}

/// The dot product of `codes` with the first bytes of each of `rows`.
#[inline(always)]
pub(crate) fn dots<S: Simd, const N: usize>(simd: S, codes: &[i16], rows: [&[u8]; N]) -> [i32; N] {
    let (steps, rest) = codes.as_chunks::<32>();
    let mut heads: [&[[u8; 32]]; N] = [&[]; N];
    zip(&mut heads, rows).for_each(|(head, row)| *head = &row.as_chunks().0[..steps.len()]);
    let mut sums = [i32x8::splat(simd, 0); N];
    for (at, step) in steps.iter().enumerate() {
        let low = i16x16::from_slice(simd, &step[..16]);
        let high = i16x16::from_slice(simd, &step[16..]);
        for (sum, head) in zip(&mut sums, heads) {
            let bytes = simd.widen_u8x32(u8x32::load_array_ref(simd, &head[at]));
            *sum += simd.pairwise_dot_product_i16x16(low, bytes.0.bitcast())
                + simd.pairwise_dot_product_i16x16(high, bytes.1.bitcast());
        }
    }
    let mut dots = [0; N];
    for (dot, (sum, row)) in zip(&mut dots, zip(sums, rows)) {
        *dot = simd.reduce_sum_i32x8(sum);
        for (&code, &byte) in zip(rest, &row[32 * steps.len()..]) {
            *dot += i32::from(code) * i32::from(byte);
        }
    }
    dots
}
