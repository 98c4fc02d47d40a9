//! The first pass of an approximate search, which lets through the images whose gist is promising.
//!
//! What counts as promising is learned as the scan goes. The hits so far are a sample of the images
//! that could still become hits, so the cut stays some way beyond their penalties. Where gists say
//! little about the score, as for some crops, those are spread out and the gate is wide.
//!
//! Images that pass wait, and leave most promising first. That tightens the cut before most of them
//! have been read.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use tantivy::Score;

use crate::score::estimate::Estimator;
use crate::score::sieve::Columns;
use crate::signature::Part;
use crate::store::SegmentImages;

/// The fewest hits to learn from.
pub(super) const SAMPLE: usize = 20;
/// How many images may wait, and how many of them leave first.
pub(super) const ROOM: usize = 1536;
pub(super) const FIRST_ROUND: usize = 256;

/// Hits that were let in by their penalty understate it, by about this many standard deviations.
const BIAS: f32 = 0.65;
/// The least standard deviation, over that of unrelated images. Hits that are all shots of one burst
/// say too little of how others might differ.
const LEAST_SPREAD: f32 = 0.55;

pub(super) struct Gate {
    estimator: Arc<Estimator>,
    /// How many standard deviations above the hits' mean a penalty may be.
    reach: f32,
    /// The greatest penalty that passes.
    most: u32,
    waiting: Vec<Waiting>,
}

/// An image that has passed.
pub(super) struct Waiting {
    penalty: u32,
    pub image: u32,
    pub text_share: Score,
}

impl Gate {
    pub fn new(estimator: Arc<Estimator>, recall: f32) -> Self {
        Self {
            estimator,
            // The quantile of a logistic distribution of unit variance.
            reach: (recall / (1.0 - recall)).ln() * 0.55 + BIAS,
            most: u32::MAX,
            waiting: Vec::new(),
        }
    }

    /// How many images are waiting.
    #[inline]
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Lets those of `offered` that pass wait.
    #[inline]
    pub fn admit(
        &mut self,
        images: &SegmentImages,
        offered: impl Iterator<Item = Range<u32>>,
        text_share: Score,
    ) {
        let wait = |image, penalty| {
            self.waiting.push(Waiting {
                penalty,
                image,
                text_share,
            })
        };
        self.estimator
            .select(images.column(Part::Gist).0, offered, self.most, wait);
    }

    /// Lets out up to `count` of the most promising.
    pub fn release(&mut self, count: usize) -> impl Iterator<Item = Waiting> {
        let staying = self.waiting.len().saturating_sub(count);
        if staying > 0 {
            self.waiting
                .select_nth_unstable_by_key(staying - 1, |one| Reverse(one.penalty));
        }
        self.waiting.drain(staying..)
    }

    /// Sets the cut by the images that are the best so far, and turns away those that wait beyond it.
    pub fn learn(&mut self, images: &SegmentImages, hits: impl Iterator<Item = u32>) {
        let (mut count, mut sum, mut squares) = (0.0, 0.0, 0.0);
        let add = |_, penalty| {
            let penalty = f64::from(penalty);
            (count, sum, squares) = (count + 1.0, sum + penalty, squares + penalty * penalty);
        };
        let hits = hits.map(|image| image..image + 1);
        self.estimator
            .select(images.column(Part::Gist).0, hits, u32::MAX, add);
        let mean = sum / count;
        let spread = (squares / count - mean * mean).sqrt() as f32;
        let spread = spread.max(LEAST_SPREAD * self.estimator.noise());
        self.most = (mean as f32 + self.reach * spread) as u32;
        self.waiting.retain(|one| one.penalty <= self.most);
    }
}
