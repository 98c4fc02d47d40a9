//! Dot products of long rows in plain Rust, one row at a time, for the compiler to vectorise.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::{Codes, Dot, ROWS};

#[derive(Clone, Copy)]
pub(super) struct RowByRow<S>(pub S);

impl<S: Simd> Dot for RowByRow<S> {
    type Simd = S;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }

    fn position(self, row: usize, dimension: usize, width: usize) -> usize {
        row * width + dimension
    }

    #[inline(always)]
    fn dots(self, codes: &Codes, one: &[u8], other: &[u8]) -> i32x16<S> {
        let rows = bytemuck::cast_slice::<_, i8>(&codes.steps).chunks_exact(one.len());
        let mut dots = [0; 2 * ROWS];
        for (index, row) in rows.take(codes.rows).enumerate() {
            let mut sums = (0, 0);
            for ((&code, &one), &other) in row.iter().zip(one).zip(other) {
                sums.0 += i32::from(code) * i32::from(one);
                sums.1 += i32::from(code) * i32::from(other);
            }
            (dots[index], dots[ROWS + index]) = sums;
        }
        i32x16::load_array(self.0, dots)
    }
}
