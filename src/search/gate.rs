//! The first pass of an approximate search, which lets through the images whose gist is promising.
//!
//! What counts as promising is learned as the scan goes. The hits so far are a sample of the images
//! that could still become hits, so the gate stays some way below their estimates. Where gists say
//! little about the score, as for some crops and fusions, those are spread out and the gate is wide.

use std::ops::Range;
use std::sync::Arc;

use crate::score::estimate::{Estimator, RUN};
use crate::score::sieve::Columns;
use crate::signature::Part;
use crate::store::SegmentImages;

/// The fewest hits to learn from.
pub(super) const SAMPLE: usize = 20;
/// The most runs of images that are estimated in one call.
const WINDOW: usize = 16;

pub(super) struct Gate {
    estimator: Arc<Estimator>,
    /// How many standard deviations below the hits' mean an estimate may be.
    reach: f32,
    /// The least estimate that passes, once there are enough hits.
    least: Option<f32>,
    /// Which images pass among the runs that were estimated last.
    runs: Range<usize>,
    masks: [u32; WINDOW],
}

fn tune(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
static TUNE: std::sync::LazyLock<[f32; 3]> =
    std::sync::LazyLock::new(|| [tune("G0", 0.5), tune("G1", 0.02), tune("G2", 0.0)]);

impl Gate {
    pub fn new(estimator: Arc<Estimator>, recall: f32) -> Self {
        Self {
            estimator,
            // The quantile of a logistic distribution of unit variance.
            reach: (recall / (1.0 - recall)).ln() * 0.55 + TUNE[0],
            least: None,
            runs: 0..0,
            masks: [0; _],
        }
    }

    /// Sets the gate by the images that are the best so far.
    pub fn learn(&mut self, images: &SegmentImages, hits: impl Iterator<Item = u32>) {
        let estimates = hits.map(|image| self.estimator.cosine(images.row(Part::Gist, image)));
        let (count, sum, squares) = estimates
            .fold((0.0, 0.0, 0.0), |(count, sum, squares), one| {
                (count + 1.0, sum + one, squares + one * one)
            });
        let mean = sum / count;
        let spread = (squares / count - mean * mean).max(0.0).sqrt();
        self.least = Some(mean - self.reach * spread.max(TUNE[1] + TUNE[2] * (1.0 - mean)));
    }

    /// Adds those of `offered` that pass to `queue`.
    #[inline]
    pub fn admit(&mut self, images: &SegmentImages, offered: Range<u32>, queue: &mut Vec<u32>) {
        let Some(least) = self.least else {
            return queue.extend(offered);
        };
        let (mut at, end) = (offered.start as usize, offered.end as usize);
        while at < end {
            let run = at / RUN;
            if !self.runs.contains(&run) {
                self.estimate(images, run, least);
            }
            let len = (end - at).min(RUN - at % RUN);
            let mut mask =
                self.masks[run - self.runs.start] >> (at % RUN) & u32::MAX >> (RUN - len);
            while mask != 0 {
                queue.push(at as u32 + mask.trailing_zeros());
                mask &= mask - 1;
            }
            at += len;
        }
    }

    /// The last few images of a segment make no whole run, and all pass.
    fn estimate(&mut self, images: &SegmentImages, run: usize, least: f32) {
        let (gists, len) = images.column(Part::Gist);
        (self.runs, self.masks) = (run..run + WINDOW, [u32::MAX; _]);
        self.estimator
            .select(&gists[run * RUN * len..], least, &mut self.masks);
    }
}
