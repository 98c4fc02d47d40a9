//! The first pass of an approximate search, which lets through the images whose gist is promising.
//!
//! What counts as promising is learned as the scan goes. The hits so far are a sample of the images
//! that could still become hits, so the cut stays some way beyond their penalties. Where gists say
//! little about the score, as for some crops, those are spread out and the gate is wide.
//!
//! Images wait until there are many, and leave in rounds, most promising first. That tightens the cut
//! before most of them have been read.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::score::estimate::Estimator;
use crate::score::sieve::Columns;
use crate::signature::Part;
use crate::store::SegmentImages;

/// The fewest hits to learn from.
pub(super) const SAMPLE: usize = 20;
/// How many images may wait, and about how many of them leave first.
const ROOM: usize = 120_000;
const FIRST_ROUND: usize = 256;

/// Hits that were let in by their penalty understate it, by about this many standard deviations.
const BIAS: f32 = 0.6;
/// The least standard deviation, over that of unrelated images. Hits that are all shots of one burst
/// say too little of how others might differ.
const LEAST_SPREAD: f32 = 0.55;

pub(super) struct Gate {
    estimator: Arc<Estimator>,
    /// How many standard deviations above the hits' mean a penalty may be.
    reach: f32,
    /// The greatest penalty that passes.
    most: u8,
    /// The penalty of each image that waits.
    penalties: Vec<u8>,
    /// For each run of consecutive images: where it starts in `penalties`, and its first image.
    runs: Vec<(u32, u32)>,
    /// The greatest penalty that has left, and the size of the next round.
    released: Option<u8>,
    round: usize,
}

impl Gate {
    pub fn new(estimator: Arc<Estimator>, recall: f32) -> Self {
        Self {
            estimator,
            // The quantile of a logistic distribution of unit variance.
            reach: (recall / (1.0 - recall)).ln() * 0.55 + BIAS,
            most: u8::MAX,
            penalties: Vec::with_capacity(ROOM + ROOM / 16),
            runs: Vec::new(),
            released: None,
            round: FIRST_ROUND,
        }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.penalties.len() >= ROOM
    }

    /// Lets `offered` wait.
    #[inline]
    pub fn admit(&mut self, images: &SegmentImages, offered: impl Iterator<Item = Range<u32>>) {
        let mut at = self.penalties.len() as u32;
        let offered = offered.inspect(|images| {
            let follows = |&(start, first): &(u32, u32)| first + (at - start) == images.start;
            if !images.is_empty() && !self.runs.last().is_some_and(follows) {
                self.runs.push((at, images.start));
            }
            at += images.len() as u32;
        });
        self.estimator
            .penalties(images.column(Part::Gist).0, offered, &mut self.penalties);
    }

    /// Adds the next round to `queue`. If nothing more can pass, it empties the gate and says so.
    pub fn release(&mut self, queue: &mut Vec<u32>) -> bool {
        if self.penalties.is_empty() || self.released.is_some_and(|released| released >= self.most)
        {
            self.penalties.clear();
            self.runs.clear();
            (self.released, self.round) = (None, FIRST_ROUND);
            return false;
        }
        let least = self.released.map_or(0, |released| released + 1);
        let greatest = self.quantile(self.round).min(self.most).max(least);
        (self.released, self.round) = (Some(greatest), self.round.saturating_mul(4));

        let mut run = 0;
        let found = |at: usize| {
            run += self.runs[run..].partition_point(|&(start, _)| start as usize <= at) - 1;
            queue.push(self.runs[run].1 + (at as u32 - self.runs[run].0));
        };
        dispatch!(Level::new(), simd => find(simd, &self.penalties, least, greatest, found));
        true
    }

    /// A penalty that about `count` of the images do not exceed, judged by a sample of them.
    fn quantile(&self, count: usize) -> u8 {
        let (mut counts, step) = ([0; 256], self.penalties.len() / 4096 + 1);
        for &penalty in self.penalties.iter().step_by(step) {
            counts[usize::from(penalty)] += step;
        }
        let mut total = 0;
        let is_enough = |&penalty: &u8| {
            total += counts[usize::from(penalty)];
            total >= count
        };
        (0..u8::MAX).find(is_enough).unwrap_or(u8::MAX)
    }

    /// Sets the cut by the images that are the best so far.
    pub fn learn(&mut self, images: &SegmentImages, hits: impl Iterator<Item = u32>) {
        let (hits, mut penalties) = (hits.map(|image| image..image + 1), Vec::new());
        self.estimator
            .penalties(images.column(Part::Gist).0, hits, &mut penalties);
        let mean_of = |value: &dyn Fn(f32) -> f32| {
            let values = penalties.iter().map(|&penalty| value(penalty.into()));
            values.sum::<f32>() / penalties.len() as f32
        };
        let mean = mean_of(&|penalty| penalty);
        let spread = mean_of(&|penalty| (penalty - mean).powi(2)).sqrt();
        self.most = (mean + self.reach * spread.max(LEAST_SPREAD * self.estimator.noise())) as u8;
    }
}

/// Calls `found` with the place of each value from `least` to `greatest`, in order.
#[inline(always)]
fn find<S: Simd>(simd: S, values: &[u8], least: u8, greatest: u8, mut found: impl FnMut(usize)) {
    let (blocks, rest) = values.as_chunks::<64>();
    for (index, block) in blocks.iter().enumerate() {
        let block = u8x64::load_array_ref(simd, block);
        let mut mask = (block.simd_ge(least) & block.simd_le(greatest)).to_bitmask();
        while mask != 0 {
            found(64 * index + mask.trailing_zeros() as usize);
            mask &= mask - 1;
        }
    }
    for (at, value) in (64 * blocks.len()..).zip(rest) {
        if (least..=greatest).contains(value) {
            found(at);
        }
    }
}
