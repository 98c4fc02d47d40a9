//! Pruning by upper bounds: it rules out the images that cannot reach a threshold, and reads as
//! little of them as it can.
//!
//! Every step from a source's score to the rank is monotone. So a source that has not been read yet
//! can count as 1, and what comes out is an upper bound that tightens with each source.

use std::array;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::global::{self, GlobalTarget};
use super::kernel::{self, BLOCK, DECAY_ERROR, Kernel, Side};
use super::measure::SUBSETS;
use super::query::Fused;
use super::{ImageQuery, Integral, Rank, Source};
use crate::signature::Part;

/// The most images that one call takes.
pub(crate) const BATCH: usize = 512;

/// The sources, those that cost least for what they rule out first.
const ORDER: [Source; 4] = [
    Source::Regions,
    Source::Energy,
    Source::Homogram,
    Source::Color,
];

/// The rows of many images, part by part.
pub(crate) trait Columns {
    /// The rows of one part, and the length of each.
    fn column(&self, part: Part) -> (&[u8], usize);
}

/// A query, made ready to bound many images.
pub(crate) struct Pruner {
    query: ImageQuery,
    wanted: Option<Kernel>,
    unwanted: Vec<Kernel>,
    /// The Möbius transform of the measure: a Choquet integral is the sum, over subsets, of this
    /// times the least score in the subset.
    masses: [f32; SUBSETS],
}

/// The images that are still in, and space to work in.
pub(crate) struct Batch {
    len: usize,
    /// Each image's position among those that were given.
    slots: [u16; BATCH],
    images: [u32; BATCH],
    sources: [[f32; BATCH]; 4],
    scores: [f32; BATCH],
    ties: [f32; BATCH],
    spare: [f32; BATCH],
}

impl Batch {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            len: 0,
            slots: [0; _],
            images: [0; _],
            sources: [[0.0; _]; _],
            scores: [0.0; _],
            ties: [0.0; _],
            spare: [0.0; _],
        })
    }

    /// The position and the bound of each image that is still in.
    pub fn survivors(&self) -> impl Iterator<Item = (usize, Rank)> {
        (0..self.len).map(|at| (usize::from(self.slots[at]), self.rank(at)))
    }

    #[inline(always)]
    fn rank(&self, at: usize) -> Rank {
        Rank {
            score: self.scores[at],
            tie: self.ties[at],
        }
    }

    fn padded_len(&self) -> usize {
        self.len.next_multiple_of(BLOCK)
    }

    /// Drops the images whose bound is below `threshold`. Most blocks go whole.
    #[inline(always)]
    fn retain<S: Simd>(&mut self, simd: S, threshold: Rank) {
        let mut kept = 0;
        for start in (0..self.len).step_by(BLOCK) {
            let scores = f32x16::from_slice(simd, &self.scores[start..start + BLOCK]);
            let ties = f32x16::from_slice(simd, &self.ties[start..start + BLOCK]);
            let is_below = scores.simd_lt(threshold.score)
                | (scores.simd_eq(threshold.score) & ties.simd_lt(threshold.tie));
            let mut left = !is_below.to_bitmask() & ((1 << (self.len - start).min(BLOCK)) - 1);
            while left != 0 {
                let at = start + left.trailing_zeros() as usize;
                left &= left - 1;
                (self.slots[kept], self.images[kept]) = (self.slots[at], self.images[at]);
                (self.scores[kept], self.ties[kept]) = (self.scores[at], self.ties[at]);
                for source in &mut self.sources {
                    source[kept] = source[at];
                }
                kept += 1;
            }
        }
        self.len = kept;
    }
}

impl Pruner {
    pub fn new(query: ImageQuery) -> Self {
        let kernel = |example, side| Kernel::new(example, &query.metric, side, query.backend);
        let masses = query.fused.as_ref().map_or([0.0; SUBSETS], |fused| {
            let values = fused.fusion.measure.values;
            array::from_fn(|subset| {
                let parts = (0..SUBSETS).filter(|part| part & !subset == 0);
                let sign = |part: usize| [1.0, -1.0][(subset ^ part).count_ones() as usize % 2];
                parts.map(|part| sign(part) * values[part]).sum()
            })
        });
        Self {
            wanted: query
                .wanted
                .as_deref()
                .map(|example| kernel(example, Side::Upper)),
            unwanted: query
                .unwanted
                .iter()
                .map(|example| kernel(example, Side::Lower))
                .collect(),
            masses,
            query,
        }
    }

    pub fn query(&self) -> &ImageQuery {
        &self.query
    }

    /// Leaves in `batch` those of `images` that may reach `threshold`.
    pub fn prune(&self, columns: &dyn Columns, images: &[u32], threshold: Rank, batch: &mut Batch) {
        dispatch!(self.query.backend.level(), simd => self.prune_with(simd, columns, images, threshold, batch));
    }

    #[inline(always)]
    fn prune_with<S: Simd>(
        &self,
        simd: S,
        columns: &dyn Columns,
        images: &[u32],
        threshold: Rank,
        batch: &mut Batch,
    ) {
        batch.len = images.len();
        batch.images[..images.len()].copy_from_slice(images);
        for (slot, position) in batch.slots[..images.len()].iter_mut().zip(0..) {
            *slot = position;
        }
        let Some(fused) = &self.query.fused else {
            batch.ties[..images.len()].fill(0.0);
            return self.prune_regions(simd, columns.column(Part::Record).0, threshold, batch);
        };
        for source in &mut batch.sources {
            source[..images.len()].fill(1.0);
        }
        for source in ORDER
            .into_iter()
            .filter(|&source| fused.fusion.measure.sources().any(|used| used == source))
        {
            let column = columns.column(global::part(source));
            if source == Source::Regions {
                self.prune_regions(simd, column.0, Rank::of(f32::NEG_INFINITY), batch);
            } else {
                self.bound_global(simd, fused, source, column, batch);
            }
            batch.sources[source as usize][..batch.len].copy_from_slice(&batch.scores[..batch.len]);
            self.integrate(simd, fused, batch);
            batch.retain(simd, threshold);
        }
    }

    /// Bounds the region score in `scores`. Each unliked image lowers it further.
    #[inline(always)]
    fn prune_regions<S: Simd>(&self, simd: S, records: &[u8], threshold: Rank, batch: &mut Batch) {
        let balance = self.query.balance();
        let has_threshold = threshold.score > 0.0;
        let (len, padded) = (batch.len, batch.padded_len());
        match &self.wanted {
            Some(kernel) => {
                kernel.bound(records, &batch.images[..len], &mut batch.scores[..padded])
            }
            None => batch.scores.fill(0.0),
        }
        if !self.unwanted.is_empty() {
            batch.sources[Source::Regions as usize][..len].copy_from_slice(&batch.scores[..len]);
            batch.scores[..len]
                .iter_mut()
                .for_each(|score| *score = balance.score(*score, 0.0));
        }
        for kernel in &self.unwanted {
            if has_threshold {
                batch.retain(simd, threshold);
            }
            let (len, padded) = (batch.len, batch.padded_len());
            kernel.bound(records, &batch.images[..len], &mut batch.spare[..padded]);
            let likeness = batch.sources[Source::Regions as usize]
                .iter()
                .zip(&batch.spare);
            for (score, (&wanted, &unwanted)) in batch.scores[..len].iter_mut().zip(likeness) {
                *score = score.min(balance.score(wanted, unwanted));
            }
        }
        if has_threshold {
            batch.retain(simd, threshold);
        }
    }

    /// Bounds the score of a global source in `scores`.
    #[inline(always)]
    fn bound_global<S: Simd>(
        &self,
        simd: S,
        fused: &Fused,
        source: Source,
        column: (&[u8], usize),
        batch: &mut Batch,
    ) {
        let balance = self.query.balance();
        let attraction =
            balance.attraction * (1.0 + DECAY_ERROR) / fused.wanted.len().max(1) as f32;
        let (len, padded) = (batch.len, batch.padded_len());
        batch.scores[..padded].fill(balance.repulsion);
        for example in &fused.wanted {
            likeness(
                simd,
                example,
                source,
                column,
                &batch.images[..len],
                &mut batch.spare[..padded],
            );
            for (score, likeness) in batch.scores[..len].iter_mut().zip(&batch.spare) {
                *score += attraction * likeness;
            }
        }
        batch.ties[..len].copy_from_slice(&batch.scores[..len]);
        for example in &fused.unwanted {
            likeness(
                simd,
                example,
                source,
                column,
                &batch.images[..len],
                &mut batch.spare[..padded],
            );
            for ((score, most), likeness) in batch.scores[..len]
                .iter_mut()
                .zip(&batch.ties)
                .zip(&batch.spare)
            {
                // The last term covers the rounding of sums in another order than the plain one.
                *score =
                    score.min(most - balance.repulsion * (1.0 - DECAY_ERROR) * likeness + 1e-5);
            }
        }
    }

    /// Both integrals of `sources`, in forms that need no sorting.
    #[inline(always)]
    fn integrate<S: Simd>(&self, simd: S, fused: &Fused, batch: &mut Batch) {
        let zero = f32x16::splat(simd, 0.0);
        for start in (0..batch.len).step_by(BLOCK) {
            let block = start..start + BLOCK;
            let mut least = [f32x16::splat(simd, f32::INFINITY); SUBSETS];
            // The Choquet integral's start covers the rounding of the masses.
            let (mut sugeno, mut choquet) = (zero, zero + 1e-5);
            for subset in 1..SUBSETS {
                let lowest = subset.trailing_zeros() as usize;
                least[subset] = least[subset & (subset - 1)].min(f32x16::from_slice(
                    simd,
                    &batch.sources[lowest][block.clone()],
                ));
                sugeno = sugeno.max(least[subset].min(fused.fusion.measure.values[subset]));
                choquet = least[subset].mul_add(self.masses[subset], choquet);
            }
            let (scores, ties) = match fused.fusion.integral {
                Integral::Sugeno => (sugeno, choquet),
                Integral::Choquet => (choquet, zero),
            };
            scores.store_slice(&mut batch.scores[block.clone()]);
            ties.store_slice(&mut batch.ties[block]);
        }
    }
}

/// Writes the likeness of each of `images` to `example` in one source, to within [`DECAY_ERROR`].
#[inline(always)]
fn likeness<S: Simd>(
    simd: S,
    example: &GlobalTarget,
    source: Source,
    (rows, row_len): (&[u8], usize),
    images: &[u32],
    out: &mut [f32],
) {
    for (distance, &image) in out.iter_mut().zip(images) {
        *distance = example.distance(source, &rows[image as usize * row_len..][..row_len]);
    }
    for block in out.as_chunks_mut::<BLOCK>().0 {
        kernel::decay(simd, f32x16::load_array_ref(simd, block)).store_array(block);
    }
}
