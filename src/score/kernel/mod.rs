//! Bounds on the region score of many images at once, from byte products.
//!
//! The example is rounded to codes as well, so that a squared distance is
//! `‖q‖² + ‖x‖² − 2·q·x` with an integer dot product. By the triangle inequality the true distance
//! is within the example's rounding error of that, which is a few percent of a score.
//!
//! A register holds 8 regions of the example against 2 images, and each image's record is read
//! straight through. So there is nothing to transpose, and a filtered search costs the same for each
//! image as a full one. Only the dot product is written for each CPU.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod backend;
pub(crate) mod long;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
mod scan;
mod tile;

use std::ops::Add;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

pub use self::backend::Backend;
use self::backend::with_dot;
pub(crate) use self::scan::BLOCK;
pub(super) use self::scan::{DECAY_ERROR, decay};
use self::tile::{Codes, Tile};
use super::plain::Target;
use crate::signature::Metric;
use crate::signature::record::{RecordLayout, STEP};

/// The regions of the example that one register holds.
const ROWS: usize = 8;

/// Which way a bound errs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Side {
    Upper,
    Lower,
}

/// What one family of CPUs does in its own way.
trait Dot: Copy {
    type Simd: Simd;

    fn simd(self) -> Self::Simd;

    /// The smallest scale at which the codes of `vector` cannot overflow in [`Self::dots`].
    fn scale(self, vector: &[f32]) -> f32 {
        crate::signature::record::peak(vector) / 127.0
    }

    /// Where a code goes among the `ROWS · width` of a tile. Unless a CPU needs another order, a
    /// step has each row's codes in turn.
    fn position(self, row: usize, dimension: usize) -> usize {
        (dimension / STEP * ROWS + row) * STEP + dimension % STEP
    }

    fn put(self, codes: &mut Codes, row: usize, dimension: usize, code: i16) {
        bytemuck::cast_slice_mut(&mut codes.steps)[self.position(row, dimension)] = code as i8;
    }

    /// The dot product of each row with the codes of `one`, then with those of `other`.
    fn dots(self, codes: &Codes, one: &[u8], other: &[u8]) -> i32x16<Self::Simd>;

    /// Asks for the cache line that `bytes` starts in.
    #[inline(always)]
    fn prefetch(self, _bytes: &[u8]) {}
}

/// One example, made ready for one back end.
pub(super) struct Kernel {
    backend: Backend,
    layout: RecordLayout,
    side: Side,
    /// Whether it is one long vector, which has a dot product of its own.
    is_long: bool,
    tiles: Vec<Tile>,
}

impl Kernel {
    pub fn new(example: &Target, metric: &Metric, side: Side, backend: Backend) -> Self {
        let regions: Vec<_> = (0..example.weights.len())
            .filter(|&region| example.weights[region] > 0.0)
            .collect();
        let is_long = regions.len() == 1 && metric.dimensions() >= 64;
        let tiles = regions.chunks(ROWS).map(
            |regions| with_dot!(backend, is_long, dot => Tile::new(dot, example, regions, metric)),
        );
        Self {
            backend,
            layout: RecordLayout::of(metric),
            side,
            is_long,
            tiles: tiles.collect(),
        }
    }

    /// Writes a bound for each of `images` to `bounds`, whose length is theirs rounded up to
    /// [`BLOCK`].
    pub fn bound(&self, records: &[u8], images: &[u32], bounds: &mut [f32]) {
        bounds.fill(0.0);
        for tile in &self.tiles {
            with_dot!(self.backend, self.is_long, dot => dot.simd().vectorize(
                #[inline(always)]
                || scan::add_bounds(dot, tile, &self.layout, self.side, records, images, bounds)
            ));
        }
    }
}

/// One value for each of the first image's lanes, and another for the second's.
#[inline(always)]
fn halves<S: Simd>(simd: S, one: f32, other: f32) -> f32x16<S> {
    fearless_simd::f32x8::splat(simd, one).combine(fearless_simd::f32x8::splat(simd, other))
}

/// The sum of each two neighbouring lanes: those of `one`, then those of `other`.
#[inline(always)]
fn sum_pairs<S: Simd, V: SimdBase<S> + Add<Output = V>>(one: V, other: V) -> V {
    one.unzip_low(other) + one.unzip_high(other)
}
