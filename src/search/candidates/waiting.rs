//! Images that wait with the Hamming distances of their binary codes.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::score::hamming::QueryCode;

/// The distance of an image that the filter has refused. A true one is always less.
pub(super) const REFUSED: u8 = u8::MAX;

#[derive(Default)]
pub(super) struct Waiting {
    distances: Vec<u8>,
    /// For each run of consecutive images: where it starts in `distances`, and its first image.
    runs: Vec<(u32, u32)>,
}

impl Waiting {
    pub fn len(&self) -> usize {
        self.distances.len()
    }

    pub fn clear(&mut self) {
        self.distances.clear();
        self.runs.clear();
    }

    /// Adds some runs of consecutive images. `codes` are those of their segment.
    pub fn add(&mut self, query: &QueryCode, codes: &[u8], runs: &[Range<u32>]) {
        let mut at = self.distances.len() as u32;
        for run in runs {
            let follows = |&(start, first): &(u32, u32)| first + (at - start) == run.start;
            if !run.is_empty() && !self.runs.last().is_some_and(follows) {
                self.runs.push((at, run.start));
            }
            at += run.len() as u32;
        }
        query.distances(codes, runs, &mut self.distances);
    }

    /// Asks, in order, about each image up to the distance `radius`, and refuses those that fail.
    pub fn refuse(&mut self, radius: u8, mut passes: impl FnMut(u32) -> bool) {
        let mut refused = Vec::new();
        self.each(0, radius, |at, image| {
            if !passes(image) {
                refused.push(at);
            }
        });
        for at in refused {
            self.distances[at] = REFUSED;
        }
    }

    /// Calls `found` with the place and the number of each image whose distance is in a range.
    #[inline]
    pub fn each(&self, least: u8, greatest: u8, mut found: impl FnMut(usize, u32)) {
        let mut run = 0;
        let found = |at: usize| {
            run += self.runs[run..].partition_point(|&(start, _)| start as usize <= at) - 1;
            found(at, self.runs[run].1 + (at as u32 - self.runs[run].0));
        };
        dispatch!(Level::new(), simd => find(simd, &self.distances, least, greatest, found));
    }

    /// A distance that about `count` of the images do not exceed, judged by a sample of them.
    pub fn quantile(&self, count: usize) -> u8 {
        let (mut counts, step) = ([0; 256], self.distances.len() / 4096 + 1);
        for &distance in self.distances.iter().step_by(step) {
            counts[usize::from(distance)] += step;
        }
        let mut total = 0;
        let is_enough = |&distance: &u8| {
            total += counts[usize::from(distance)];
            total >= count
        };
        (0..u8::MAX).find(is_enough).unwrap_or(u8::MAX)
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
