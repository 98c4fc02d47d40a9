//! The first pass of an approximate search, which lets through the images whose gist is promising.
//!
//! What counts as promising is learned as the scan goes. The hits so far are a sample of the images
//! that could still become hits, so the cut stays some way beyond their penalties. Where gists say
//! little about the score, as for some crops, those are spread out and the gate is wide.
//!
//! Images wait until there are many, and leave in rounds, most promising first. That tightens the cut
//! before most of them have been read. Once there is a cut, a filter that most documents pass need
//! only be asked about the images inside it.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::top::Entry;
use crate::score::estimate::Estimator;
use crate::score::sieve::Columns;
use crate::signature::Part;
use crate::store::SegmentImages;

/// The fewest hits to learn from.
pub(super) const SAMPLE: usize = 20;
/// How many images may wait, and about how many of them leave first.
const ROOM: usize = 120_000;
const FIRST_ROUND: usize = 256;
/// How many images give a first cut, when all before it are dear. The room then grows fourfold each
/// time that it empties.
const FIRST_ROOM: usize = 7_500;
/// Fewer images than this take less time to sift than to learn from.
pub(super) const FEWEST: usize = 2_048;

/// The penalty of an image that the filter has refused. A true one is always less.
const REFUSED: u8 = u8::MAX;

/// Hits that were let in by their penalty understate it, by about this many standard deviations.
const BIAS: f32 = 0.6;
/// The least standard deviation, over that of unrelated images. Hits that are all shots of one burst
/// say too little of how others might differ.
const LEAST_SPREAD: f32 = 0.55;

pub(super) struct Gate {
    estimator: Arc<Estimator>,
    /// How many standard deviations above the hits' mean a penalty may be.
    reach: f32,
    /// The greatest penalty that passes, once that is learned.
    cut: Option<u8>,
    /// The greatest that the filter has been asked about, among the images that wait.
    vetted: u8,
    room: usize,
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
            cut: None,
            vetted: REFUSED - 1,
            room: ROOM,
            penalties: Vec::with_capacity(ROOM + ROOM / 16),
            runs: Vec::new(),
            released: None,
            round: FIRST_ROUND,
        }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.penalties.len() >= self.room
    }

    pub fn has_cut(&self) -> bool {
        self.cut.is_some()
    }

    /// Makes the next images leave sooner, for a cut that is wanted early.
    pub fn hurry(&mut self) {
        self.room = self.room.min(FIRST_ROOM);
    }

    fn most(&self) -> u8 {
        self.cut.map_or(self.vetted, |cut| cut.min(self.vetted))
    }

    /// Lets some runs of consecutive images wait.
    pub fn admit(&mut self, images: &SegmentImages, offered: &[Range<u32>]) {
        let mut at = self.penalties.len() as u32;
        for run in offered {
            let follows = |&(start, first): &(u32, u32)| first + (at - start) == run.start;
            if !run.is_empty() && !self.runs.last().is_some_and(follows) {
                self.runs.push((at, run.start));
            }
            at += run.len() as u32;
        }
        let gists = images.column(Part::Gist).0;
        self.estimator
            .penalties(gists, offered, &mut self.penalties);
    }

    /// Adds the next round to `queue`. If nothing more can pass, it empties the gate and says so.
    pub fn release(&mut self, queue: &mut Vec<u32>) -> bool {
        if self.penalties.is_empty() || self.released >= Some(self.most()) {
            if self.is_full() {
                self.room = ROOM.min(self.room * 4);
            }
            self.penalties.clear();
            self.runs.clear();
            (self.released, self.round, self.vetted) = (None, FIRST_ROUND, REFUSED - 1);
            return false;
        }
        let least = self.released.map_or(0, |released| released + 1);
        let greatest = match self.penalties.len() {
            ..FEWEST => self.most(),
            _ => self.quantile(self.round).min(self.most()).max(least),
        };
        (self.released, self.round) = (Some(greatest), self.round.saturating_mul(4));
        self.each(least, greatest, |_, image| queue.push(image));
        true
    }

    /// Asks, in order, about each waiting image that is inside the cut, and turns back those that
    /// fail. The others cannot pass either, should the cut loosen.
    pub fn vet(&mut self, mut passes: impl FnMut(u32) -> bool) {
        self.vetted = self.most();
        let mut refused = Vec::new();
        self.each(0, self.vetted, |at, image| {
            if !passes(image) {
                refused.push(at);
            }
        });
        for at in refused {
            self.penalties[at] = REFUSED;
        }
    }

    /// Calls `found` with the place and the number of each image whose penalty is in a range.
    #[inline]
    fn each(&self, least: u8, greatest: u8, mut found: impl FnMut(usize, u32)) {
        let mut run = 0;
        let found = |at: usize| {
            run += self.runs[run..].partition_point(|&(start, _)| start as usize <= at) - 1;
            found(at, self.runs[run].1 + (at as u32 - self.runs[run].0));
        };
        dispatch!(Level::new(), simd => find(simd, &self.penalties, least, greatest, found));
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

    /// Sets the cut by the entries that are the best so far.
    pub fn learn(&mut self, hits: &[Entry]) {
        let mean_of = |value: &dyn Fn(f32) -> f32| {
            let values = hits.iter().map(|hit| value(hit.penalty.into()));
            values.sum::<f32>() / hits.len() as f32
        };
        let mean = mean_of(&|penalty| penalty);
        let spread = mean_of(&|penalty| (penalty - mean).powi(2)).sqrt();
        let spread = spread.max(LEAST_SPREAD * self.estimator.noise());
        self.cut = Some((mean + self.reach * spread) as u8);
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
