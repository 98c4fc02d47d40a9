//! One bit for each dimension of a point, and the distances that are estimated from those.
//!
//! With `r` the point less its centroid `c`, and `b` the signs of `r`, RaBitQ takes `r` to be `f·b`
//! in any dot product, where `f = ‖r‖² / Σ|rᵢ|`. The squared distance to a query `q` is then
//!
//! ```text
//! ‖q − c‖² + (‖r‖² + 2f·c·b) − 2f·q·b
//! ```
//!
//! The bracket and `2f` are stored, and `q·b` is a sum of lookups in tables that serve every cell.

use std::iter::zip;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16, u8x64, u16x16, u16x32, u32x16};

use crate::vision::{dot, round, vectorized};

/// The points whose bits lie together.
pub(crate) const BLOCK: usize = 16;
/// The dimensions of a block that fill 64 bytes.
pub(super) const STEP: usize = 32;
/// The greatest entry of a table. Four of them fit in a byte.
const TOP: f32 = 63.0;

/// A block has a byte of each point for each eight dimensions, and then a `u32` of factors for each.
pub(crate) fn block_len(dimensions: usize) -> usize {
    BLOCK * (dimensions / 8 + 4)
}

/// Writes the code of `point` in one lane of `block`.
pub(super) fn write(mut point: Vec<f32>, centroid: &[f32], block: &mut [u8], lane: usize) {
    vectorized!({
        zip(&mut point, centroid).for_each(|(value, centre)| *value -= centre);
        let (bytes, factors) = block.split_at_mut(BLOCK * point.len() / 8);
        for (bytes, values) in zip(bytes.as_chunks_mut::<BLOCK>().0, point.as_chunks::<8>().0) {
            let bits =
                zip(0.., values).map(|(bit, value)| u8::from(value.is_sign_positive()) << bit);
            bytes[lane] = bits.sum();
        }
        let signs = Vec::from_iter(point.iter().map(|value| 1f32.copysign(*value)));
        let square = dot(&point, &point);
        let slope = halved(2.0 * square / dot(&point, &signs).max(f32::MIN_POSITIVE));
        let offset = halved(square + f32::from_bits(slope << 16) * dot(centroid, &signs));
        factors.as_chunks_mut().0[lane] = (offset << 16 | slope).to_le_bytes();
    });
}

/// The nearest `bf16`: the upper half of an `f32`.
fn halved(value: f32) -> u32 {
    value.to_bits().saturating_add(1 << 15) >> 16
}

/// For each four dimensions of a query, its product with each of the 16 choices of their signs.
pub(crate) struct Table {
    /// For each step: the tables of the low halves of its bytes, and those of the high halves.
    steps: Vec<[[u8; 64]; 2]>,
    /// `q·b` is `scale` times the sum of the entries, plus `least`.
    scale: f32,
    least: f32,
}

impl Table {
    pub fn new(point: &[f32]) -> Self {
        vectorized!(Self::fill(point))
    }

    #[inline(always)]
    fn fill(point: &[f32]) -> Self {
        let fours = point.as_chunks::<4>().0;
        let reach = |four: &[f32; 4]| four.iter().map(|value| value.abs()).sum::<f32>();
        let scale = 2.0 * fours.iter().map(reach).fold(f32::MIN_POSITIVE, f32::max) / TOP;
        let mut steps = vec![[[0; 64]; 2]; point.len() / STEP];
        for (at, four) in fours.iter().enumerate() {
            let table = &mut steps[at / 8][at % 2].as_chunks_mut::<16>().0[at / 2 % 4];
            let mut sums = [TOP / 2.0; 16];
            for (bit, value) in four.map(|value| value / scale).into_iter().enumerate() {
                for (signs, sum) in sums.iter_mut().enumerate() {
                    *sum += if signs >> bit & 1 == 1 { value } else { -value };
                }
            }
            zip(table, sums).for_each(|(entry, sum)| *entry = round(sum.clamp(0.0, TOP)) as u8);
        }
        Self {
            steps,
            scale,
            least: -scale * TOP / 2.0 * fours.len() as f32,
        }
    }

    /// Adds an estimate of the squared distance to each point of `blocks` to `out`. `to_centroid` is
    /// the squared distance to their centroid.
    pub fn estimate(&self, blocks: &[u8], to_centroid: f32, out: &mut Vec<f32>) {
        let (block_len, start) = (block_len(self.steps.len() * STEP), out.len());
        out.resize(start + blocks.len() / block_len * BLOCK, 0.0);
        dispatch!(Level::new(), simd => {
            for (block, out) in zip(blocks.chunks_exact(block_len), out[start..].as_chunks_mut().0) {
                (self.estimate_block(simd, block) + to_centroid).store_array(out);
            }
        });
    }

    #[inline(always)]
    fn estimate_block<S: Simd>(&self, simd: S, block: &[u8]) -> f32x16<S> {
        let (bytes, factors) = block.as_chunks::<64>().0.split_at(self.steps.len());
        // A 16-bit lane adds up the entries of two points. Those of the second are also added up
        // apart, which then gives those of the first.
        let (mut both, mut odd) = (u16x32::splat(simd, 0), u16x32::splat(simd, 0));
        let (pairs, last) = bytes.as_chunks::<2>();
        let (pair_tables, last_tables) = self.steps.as_chunks::<2>();
        for ([one, other], tables) in zip(pairs, pair_tables) {
            let sums = look_up(simd, one, &tables[0]) + look_up(simd, other, &tables[1]);
            let sums: u16x32<S> = sums.bitcast();
            (both, odd) = (both + sums, odd + (sums >> 8));
        }
        for (bytes, tables) in zip(last, last_tables) {
            let sums: u16x32<S> = look_up(simd, bytes, tables).bitcast();
            (both, odd) = (both + sums, odd + (sums >> 8));
        }
        let (even, odd) = (fold(both - (odd << 8)), fold(odd));
        let (even, odd) = (even.split(), odd.split());
        let (low, high) = (
            simd.widen_u16x16(even.0.zip_low(odd.0).combine(even.0.zip_high(odd.0))),
            simd.widen_u16x16(even.1.zip_low(odd.1).combine(even.1.zip_high(odd.1))),
        );
        let sums: i32x16<S> = (low.0 + high.0).combine(low.1 + high.1).bitcast();
        let product = sums.to_float::<f32x16<S>>().mul_add(self.scale, self.least);
        let factors: u32x16<S> = u8x64::load_array_ref(simd, &factors[0]).bitcast();
        f32x16::from_bits(factors & 0xFFFF_0000) - f32x16::from_bits(factors << 16) * product
    }
}

/// For each byte, the sum of the entries that its two halves choose.
#[inline(always)]
fn look_up<S: Simd>(simd: S, bytes: &[u8; 64], [low, high]: &[[u8; 64]; 2]) -> u8x64<S> {
    let bytes = u8x64::load_array_ref(simd, bytes);
    let shifted: u8x64<S> = (bytes.bitcast::<u16x32<S>>() >> 4).bitcast();
    u8x64::load_array_ref(simd, low).swizzle_dyn_within_blocks(bytes & 15)
        + u8x64::load_array_ref(simd, high).swizzle_dyn_within_blocks(shifted & 15)
}

/// Adds the two halves of some sums. At the most dimensions, the result just fits.
#[inline(always)]
fn fold<S: Simd>(sums: u16x32<S>) -> u16x16<S> {
    let (low, high) = sums.split();
    low + high
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_scan_follows_the_formula() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in [32, 96, 512, 8192] {
            let mut random = || Vec::from_iter((0..len).map(|_| rng.f32() - 0.5));
            let (query, centroid, mut block) = (random(), random(), vec![0; block_len(len)]);
            let (points, mut found) = ([(); BLOCK].map(|()| random()), Vec::new());
            for (lane, point) in points.iter().enumerate() {
                write(point.clone(), &centroid, &mut block, lane);
            }
            let less_centroid = |of: &[f32]| Vec::from_iter(zip(of, &centroid).map(|(x, c)| x - c));
            let toward = less_centroid(&query);
            Table::new(&query).estimate(&block, dot(&toward, &toward), &mut found);
            for (point, found) in zip(points, found) {
                let r = less_centroid(&point);
                let f = dot(&r, &r) / r.iter().map(|r| r.abs()).sum::<f32>();
                let along: f32 = zip(&toward, &r).map(|(q, r)| q * f * r.signum()).sum();
                let expected = dot(&toward, &toward) + dot(&r, &r) - 2.0 * along;
                let tolerance = 0.1 * (len as f32).sqrt() / 3.0 + len as f32 / 1000.0;
                assert!(
                    (found - expected).abs() < tolerance,
                    "{found} for {expected}"
                );
            }
        }
    }
}
