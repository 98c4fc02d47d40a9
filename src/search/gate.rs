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

use crate::score::estimate::{Estimator, RUN};
use crate::score::sieve::Columns;
use crate::signature::Part;
use crate::store::SegmentImages;

/// The fewest hits to learn from.
pub(super) const SAMPLE: usize = 20;
/// The most runs of images that are estimated in one call.
const WINDOW: usize = 16;

fn tune(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
pub static TUNE: std::sync::LazyLock<[f32; 5]> = std::sync::LazyLock::new(|| {
    [
        tune("G0", 0.5),
        tune("G1", 0.4),
        tune("G2", 0.55),
        tune("G3", 2048.),
        tune("G4", 128.),
    ]
});

pub(super) struct Gate {
    estimator: Arc<Estimator>,
    /// How many standard deviations above the hits' mean a penalty may be.
    reach: f32,
    /// The greatest penalty that passes.
    most: u32,
    /// Which images pass among the runs that were estimated last.
    runs: Range<usize>,
    masks: [u32; WINDOW],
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
            reach: (recall / (1.0 - recall)).ln() * TUNE[2] + TUNE[0],
            most: u32::MAX,
            runs: 0..0,
            masks: [0; _],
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
    pub fn admit(&mut self, images: &SegmentImages, offered: Range<u32>, text_share: Score) {
        let (mut at, end) = (offered.start as usize, offered.end as usize);
        while at < end {
            let run = at / RUN;
            if !self.runs.contains(&run) {
                self.estimate(images, run);
            }
            let len = (end - at).min(RUN - at % RUN);
            let mut mask =
                self.masks[run - self.runs.start] >> (at % RUN) & u32::MAX >> (RUN - len);
            while mask != 0 {
                let image = at as u32 + mask.trailing_zeros();
                let penalty = self.estimator.penalty(images.row(Part::Gist, image));
                self.waiting.push(Waiting {
                    penalty,
                    image,
                    text_share,
                });
                mask &= mask - 1;
            }
            at += len;
        }
    }

    /// The last few images of a segment make no whole run, and all pass.
    fn estimate(&mut self, images: &SegmentImages, run: usize) {
        let (gists, len) = images.column(Part::Gist);
        (self.runs, self.masks) = (run..run + WINDOW, [u32::MAX; _]);
        self.estimator
            .select(&gists[run * RUN * len..], self.most, &mut self.masks);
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
        for image in hits {
            let penalty = f64::from(self.estimator.penalty(images.row(Part::Gist, image)));
            (count, sum, squares) = (count + 1.0, sum + penalty, squares + penalty * penalty);
        }
        let mean = sum / count;
        // Hits that are all shots of one burst say too little of how others might differ.
        let spread = (squares / count - mean * mean).sqrt() as f32;
        let spread = spread.max(TUNE[1] * self.estimator.noise());
        self.most = (mean as f32 + self.reach * spread) as u32;
        self.waiting.retain(|one| one.penalty <= self.most);
    }
}
